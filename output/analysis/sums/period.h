#pragma once

#include <algorithm>
#include <vector>

#include "output/event/event.h"

namespace lockblame::analysis {

// A period of time that includes both of its ends. By default it covers all time.
struct Period {
  event::Time from = event::Time::min();
  event::Time to = event::Time::max();

  [[nodiscard]] bool contains(event::Time time) const { return time >= from && time <= to; }
  [[nodiscard]] bool overlaps(const Period& other) const {
    return other.from <= to && other.to >= from;
  }
};

inline Period hull(const Period& one, const Period& other) {
  return {std::min(one.from, other.from), std::max(one.to, other.to)};
}

// The period that an event covers: its window if it has one, or else the instant of its timestamp.
inline Period period_of(const event::Event& event) {
  event::Nanos window{};
  if (const auto* row = std::get_if<event::Row>(&event.body)) window = row->interval;
  if (const auto* pressure = std::get_if<event::Pressure>(&event.body)) window = pressure->interval;
  const event::Time start = event.timestamp - std::chrono::floor<event::Time::duration>(window);
  return {std::max(start, event::Time{}), event.timestamp};
}

// When an incident was going on. If the clock was stepped meanwhile, there are two answers: one by
// the clock as it read before the step, and one as it read afterwards.
inline std::vector<Period> periods_of(const event::Incident& incident) {
  const auto duration = std::chrono::floor<event::Time::duration>(incident.duration);
  if (incident.until - incident.began - duration <= event::kHeartbeat * 2 &&
      incident.until >= incident.began)
    return {{incident.began, std::max(incident.until, incident.began + duration)}};
  return {{incident.began, incident.began + duration}, {incident.until - duration, incident.until}};
}

inline bool overlaps(const Period& period, const event::Incident& incident) {
  return std::ranges::any_of(periods_of(incident),
                             [&](const Period& each) { return period.overlaps(each); });
}

}  // namespace lockblame::analysis
