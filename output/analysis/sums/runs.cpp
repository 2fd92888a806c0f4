#include "output/analysis/sums/runs.h"

#include <array>
#include <utility>

#include "output/analysis/sums/long_waits.h"
#include "output/event/text.h"

namespace lockblame::analysis {
namespace {

using event::Losses;

constexpr std::array kLossCounts{&Losses::waits,  &Losses::rows,   &Losses::stacks,
                                 &Losses::stalls, &Losses::events, &Losses::histories};

void raise_to(Losses& lost, const Losses& seen) {
  for (const auto count : kLossCounts) lost.*count = std::max(lost.*count, seen.*count);
}

std::uint64_t excess(std::uint64_t a, std::uint64_t b) {
  return a > b ? a - b : 0;
}

}  // namespace

// Counts the gaps in the sequence numbers. An output sink sets `seq` as it writes an event, so the
// events of a live trace, which pass through no sink, all have 0 and cannot be checked.
std::uint64_t Runs::Run::missing_events() const {
  return highest_seq > 0 ? excess(highest_seq - lowest_seq + 1, events) : 0;
}

void Runs::extend(Run& run, const event::Event& event) {
  const Period period = period_of(event);
  const event::Nanos time = event.steady_time();
  const event::Nanos offset = event.timestamp.time_since_epoch() - time;
  if (run.parts.empty()) {
    run.host = event::as_text(event.host_name);
    run.first_offset = offset;
  }
  const auto step = std::chrono::round<event::Time::duration>(offset) -
                    std::chrono::round<event::Time::duration>(run.first_offset);
  // An agent is never silent for long. So a long silence with a gap in `seq` means that part of the
  // input is missing, such as a rotated file, and that time does not count as watched.
  const bool follows_a_hole = event.seq > run.last_seq + 1 &&
                              time - run.last_time - (period.to - period.from) > kLongestSilence;
  if (run.parts.empty() || follows_a_hole) {
    run.parts.push_back({period, step});
  } else if (const Unbroken last = run.parts.back();
             std::chrono::abs(step - last.step) >= std::chrono::seconds(1)) {
    run.parts.push_back({hull(period, {last.period.to + step - last.step, period.to}), step});
  } else {
    run.parts.back().period = hull(last.period, period);
  }
  run.last_time = time;
  run.last_seq = event.seq;
}

void Runs::add_status(Run& run, const event::Status& status, event::Time time) {
  if (time < asked_.from) {
    raise_to(run.lost_earlier, status.lost);
    run.blind_spots.clear();
  } else if (time <= asked_.to) {
    raise_to(run.lost ? *run.lost : run.lost.emplace(), status.lost);
  }
  // The requested period may be too short to contain a status event. So also take blind spots from
  // the last status before the period, and from any in the minute (kHeartbeat) after it.
  if (time <= asked_.to || time - event::kHeartbeat <= asked_.to)
    run.blind_spots.insert(status.blind_spots.begin(), status.blind_spots.end());
  if (!asked_.contains(time) || time < latest_status_) return;
  latest_status_ = time;
  unmatched_ = {status.unmatched, status.nearest};
}

void Runs::add(const event::Event& event) {
  Run& run = runs_[run_of(event)];
  extend(run, event);
  if (const auto* status = std::get_if<event::Status>(&event.body))
    add_status(run, *status, event.timestamp);
  const event::Time start = period_of(event).from;
  if (event.timestamp > asked_.to && start < asked_.to)
    run.cut_off = std::max<event::Nanos>(run.cut_off, asked_.to - start);
  if (!asked_.contains(event.timestamp)) return;
  ++run.events;
  if (start < asked_.from) run.overhang = std::max<event::Nanos>(run.overhang, asked_.from - start);
  run.lowest_seq = std::min(run.lowest_seq, event.seq);
  run.highest_seq = std::max(run.highest_seq, event.seq);
}

std::optional<Period> Runs::within(const Unbroken& part) const {
  if (asked_.to < asked_.from || !asked_.overlaps(part.period)) return std::nullopt;
  return Period{std::max(part.period.from, asked_.from), std::min(part.period.to, asked_.to)};
}

bool Runs::has_watched(const Run& run) const {
  return std::ranges::any_of(run.parts, [this](auto& part) { return within(part).has_value(); });
}

std::vector<Runs::Watch> Runs::watches() const {
  std::vector<Watch> watches;
  for (const auto& [key, run] : runs_) {
    for (const Unbroken& part : run.parts) {
      if (const auto period = within(part))
        watches.push_back({run.host, *period, run.overhang, run.cut_off});
    }
  }
  return watches;
}

std::optional<Period> Runs::period() const {
  std::optional<Period> all;
  for (const Watch& watch : watches()) all = hull(all.value_or(watch.period), watch.period);
  return all;
}

event::Nanos Runs::watched(std::optional<event::RunKey> only) const {
  std::vector<Period> periods;
  for (const auto& [key, run] : runs_) {
    if (only && key != *only) continue;
    for (const Unbroken& part : run.parts) {
      // Subtract the amount by which the wall clock was stepped. If it was set back, the parts
      // before and after the step would otherwise overlap, and that time would count only once.
      if (const auto period = within(part))
        periods.push_back({period->from - part.step, period->to - part.step});
    }
  }
  std::ranges::sort(periods, {}, &Period::from);
  event::Time::duration sum{};
  event::Time reached = event::Time::min();
  for (const Period& each : periods) {
    if (each.to > reached) sum += each.to - std::max(each.from, reached);
    reached = std::max(reached, each.to);
  }
  return std::min(sum, std::chrono::floor<event::Time::duration>(event::Nanos::max()));
}

Runs Runs::with_whole_windows() const {
  const auto take = [](event::Nanos& time) {
    return std::chrono::ceil<event::Time::duration>(std::exchange(time, {}));
  };
  Runs shifted = *this;
  for (auto& [key, run] : shifted.runs_) {
    shifted.asked_.from = std::min(shifted.asked_.from, asked_.from - take(run.overhang));
    shifted.asked_.to = std::min(shifted.asked_.to, asked_.to - take(run.cut_off));
  }
  return shifted;
}

event::Nanos Runs::time_of_rows(std::optional<event::RunKey> only) const {
  event::Nanos overhang{};
  for (const auto& [key, run] : runs_) {
    if (!only || key == *only) overhang = std::max(overhang, run.overhang);
  }
  const event::Nanos time = watched(only);
  return time + std::min(overhang, event::Nanos::max() - time);
}

std::optional<Losses> Runs::lost() const {
  std::optional<Losses> sum;
  for (const auto& [key, run] : runs_) {
    if (!run.lost) continue;
    if (!sum) sum.emplace();
    for (const auto count : kLossCounts) {
      // The agent counts the events that any of its sinks dropped. If this input has no gaps, they
      // were dropped by another sink, so ignore them.
      if (count == &Losses::events && run.missing_events() == 0) continue;
      event::add_count((*sum).*count, excess((*run.lost).*count, run.lost_earlier.*count));
    }
  }
  return sum;
}

std::uint64_t Runs::missing_events() const {
  std::uint64_t sum = 0;
  for (const auto& [key, run] : runs_) event::add_count(sum, run.missing_events());
  return sum;
}

std::set<std::string> Runs::hosts() const {
  std::set<std::string> hosts;
  for (const auto& [key, run] : runs_) {
    if (!run.host.empty() && has_watched(run)) hosts.insert(run.host);
  }
  return hosts;
}

std::set<std::string> Runs::blind_spots() const {
  std::set<std::string> all;
  for (const auto& [key, run] : runs_) {
    if (has_watched(run)) all.insert(run.blind_spots.begin(), run.blind_spots.end());
  }
  return all;
}

}  // namespace lockblame::analysis
