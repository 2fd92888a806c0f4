#include "output/view/summary/runs.h"

#include <algorithm>
#include <array>
#include <vector>

#include "output/event/text.h"

namespace lockblame::view {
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

Period hull(const Period& a, const Period& b) {
  return {std::min(a.from, b.from), std::max(a.to, b.to)};
}

}  // namespace

Period period_of(const event::Event& event) {
  const auto* row = std::get_if<event::Contention>(&event.body);
  const auto length =
      std::chrono::floor<event::Time::duration>(row ? row->interval : event::Nanos{});
  return {std::max(event.timestamp - length, event::Time{}), event.timestamp};
}

// Events that never passed a sink have no seq to check.
std::uint64_t Runs::Run::expected() const {
  return last_seq > 0 ? last_seq - first_seq + 1 : events;
}

void Runs::add(const event::Event& event) {
  Run& run = runs_[event.run_id + event.host_name];
  if (run.events++ == 0 && !event.host_name.empty()) hosts_.insert(event::as_text(event.host_name));
  run.period = hull(run.period, period_of(event));
  run.first_seq = std::min(run.first_seq, event.seq);
  run.last_seq = std::max(run.last_seq, event.seq);
  if (const auto* status = std::get_if<event::Status>(&event.body)) {
    raise_to(run.lost ? *run.lost : run.lost.emplace(), status->lost);
    blind_spots_.insert(status->blind_spots.begin(), status->blind_spots.end());
    if (event.timestamp < latest_status_) return;
    latest_status_ = event.timestamp;
    set_unmatched(status->unmatched, status->nearest);
  }
}

void Runs::set_unmatched(const std::vector<std::string>& options,
                         std::vector<std::string> nearest) {
  unmatched_ = {options.begin(), options.end()};
  nearest_ = std::move(nearest);
}

void Runs::add_earlier(const event::Event& event) {
  if (const auto* status = std::get_if<event::Status>(&event.body)) {
    raise_to(runs_[event.run_id + event.host_name].lost_earlier, status->lost);
  }
}

std::optional<Period> Runs::period() const {
  std::optional<Period> all;
  for (const auto& [id, run] : runs_) {
    if (run.events > 0) all = hull(all.value_or(run.period), run.period);
  }
  return all;
}

event::Nanos Runs::watched() const {
  std::vector<Period> periods;
  for (const auto& [id, run] : runs_) {
    if (run.events > 0) periods.push_back(run.period);
  }
  std::ranges::sort(periods, {}, &Period::from);
  event::Nanos sum{};
  event::Time reached = event::Time::min();
  for (const Period& each : periods) {
    if (each.to > reached) sum += each.to - std::max(each.from, reached);
    reached = std::max(reached, each.to);
  }
  return sum;
}

std::optional<Losses> Runs::lost() const {
  std::optional<Losses> sum;
  for (const auto& [id, run] : runs_) {
    if (!run.lost) continue;
    if (!sum) sum.emplace();
    for (const auto count : kLossCounts) {
      event::add_count((*sum).*count, excess((*run.lost).*count, run.lost_earlier.*count));
    }
  }
  return sum;
}

std::uint64_t Runs::missing_events() const {
  std::uint64_t sum = 0;
  for (const auto& [id, run] : runs_) event::add_count(sum, excess(run.expected(), run.events));
  return sum;
}

}  // namespace lockblame::view
