#include "output/view/top/recent.h"

#include <algorithm>
#include <utility>

#include "output/analysis/run_incidents.h"
#include "output/event/text.h"

namespace lockblame::view {
namespace {

using event::LongWait;
using event::Nanos;

constexpr Nanos kLongest = std::chrono::years(10);  // keeps sums of durations in range

const LongWait& stall_of(const Recent::Arrival& arrival) {
  return std::get<LongWait>(arrival.event->body);
}

// Whether the stall's duration grew by at least half of the time between its two events. If so,
// both events are taken to describe one wait that is still going on.
bool has_grown(const Recent::Arrival& earlier, const Recent::Arrival& later) {
  const Nanos passed = later.event->steady_time() - earlier.event->steady_time();
  return stall_of(later).duration - stall_of(earlier).duration >= passed / 2;
}

}  // namespace

void Recent::add(event::Event event, bool wanted, Nanos age) {
  if (std::exchange(run_id_, event.run_id) != event.run_id) {
    ongoing_.clear();
  } else if (age > Nanos{} && event.seq <= seq_) {
    return;  // a replay of an event that arrived before the link was lost
  }
  seq_ = event.seq;
  since_ = std::min(since_, now_ - age);
  linked_ = std::min(linked_, now_ - age);
  heard_ = now_;
  is_linked_ = true;
  host_ = event::as_text(event.host_name);
  const Arrival& arrival = events_.emplace_back(
      Arrival{now_ - age, std::make_shared<const event::Event>(std::move(event)), wanted});
  const event::Body& body = arrival.event->body;
  if (const auto* row = std::get_if<event::Row>(&body)) interval_ = row->interval;
  if (const auto* status = std::get_if<event::Status>(&body)) {
    status_ = *status;
    is_linked_ = status->phase != event::Phase::kStopped;
  }
  if (const auto* stall = std::get_if<LongWait>(&body)) {
    const auto earlier = ongoing_.extract(stall->id);
    const bool is_one_wait = !earlier || has_grown(earlier.mapped().latest, arrival);
    if (stall->ongoing && wanted) ongoing_.emplace(stall->id, OpenStall{arrival, is_one_wait});
  }
  if (events_.size() > kMostEvents) {
    since_ = events_.front().time;
    events_.pop_front();
  }
}

void Recent::advance(Instant now) {
  now_ = now;
  // If the agent's windows are longer than kSpan, keep a window's events until the next are due.
  since_ = std::max(since_, now - std::clamp<Nanos>(interval_, kSpan, kLongest));
  while (!events_.empty() && events_.front().time < since_) events_.pop_front();
  // The agent repeats an ongoing stall at growing intervals. If a stall is silent for far longer
  // than that, its `ended` event was lost, so forget it.
  std::erase_if(ongoing_, [now](const auto& each) {
    const Arrival& latest = each.second.latest;
    return now - latest.time > kSpan + 4 * std::min(stall_of(latest).duration, kLongest);
  });
}

void Recent::interrupt() {
  ongoing_.clear();
  is_linked_ = false;
  linked_ = heard_ = now_;
}

std::vector<LongWait> Recent::ongoing() const {
  std::vector<LongWait> stalls;
  for (const auto& [id, open] : ongoing_) {
    LongWait& stall = stalls.emplace_back(stall_of(open.latest));
    if (open.is_one_wait)
      stall.duration = std::min(stall.duration, kLongest) + (now_ - open.latest.time);
  }
  std::ranges::sort(stalls, std::greater(), &LongWait::duration);
  return stalls;
}

std::vector<event::Incident> Recent::incidents(const IncidentFilter& keeps) const {
  std::map<event::RunKey, std::vector<const Arrival*>> by_run;
  for (const Arrival& each : events_) by_run[run_of(*each.event)].push_back(&each);
  std::vector<event::Incident> found;
  for (auto& [run, arrivals] : by_run) {
    const bool is_live = is_linked_ && run == run_of(*events_.back().event);
    analysis::RunIncidents incidents([&](event::Incident&& incident, const event::Party* victim) {
      incident.ongoing &= is_live;
      if (keeps(incident, victim)) found.push_back(std::move(incident));
    });
    std::ranges::stable_sort(arrivals, {}, [](auto* each) { return each->event->steady_time(); });
    for (const Arrival* each : arrivals) incidents.add(each->event);
    const Arrival& last = *arrivals.back();
    const Nanos last_time = std::min(last.event->steady_time(), Nanos::max() - 4 * kLongest);
    is_live ? incidents.look_at(last_time + (now_ - last.time)) : incidents.finish();
  }
  return found;
}

std::chrono::seconds Recent::span() const {
  return std::chrono::floor<std::chrono::seconds>(now_ - since_);
}

std::chrono::seconds Recent::unbroken() const {
  return std::min(span(), std::chrono::floor<std::chrono::seconds>(now_ - linked_));
}

std::chrono::seconds Recent::silence() const {
  return std::chrono::floor<std::chrono::seconds>(now_ - heard_);
}

}  // namespace lockblame::view
