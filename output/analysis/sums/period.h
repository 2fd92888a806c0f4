#pragma once

#include <algorithm>

#include "output/event/event.h"

namespace lockblame::analysis {

// Both ends belong to it. By default it is all of time.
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

// The time that an event speaks for: its window if it has one, and else its own instant.
inline Period period_of(const event::Event& event) {
  event::Nanos window{};
  if (const auto* row = std::get_if<event::Row>(&event.body)) window = row->interval;
  if (const auto* pressure = std::get_if<event::Pressure>(&event.body)) window = pressure->interval;
  const event::Time start = event.timestamp - std::chrono::floor<event::Time::duration>(window);
  return {std::max(start, event::Time{}), event.timestamp};
}

// If the clock was stepped during an incident, it is in the period by either of its readings.
inline bool overlaps(const Period& period, const event::Incident& incident) {
  const auto duration = std::chrono::floor<event::Time::duration>(incident.duration);
  if (incident.until - incident.began - duration <= event::kHeartbeat * 2 &&
      incident.until >= incident.began)
    return period.overlaps({incident.began, std::max(incident.until, incident.began + duration)});
  return period.overlaps({incident.began, incident.began + duration}) ||
         period.overlaps({incident.until - duration, incident.until});
}

}  // namespace lockblame::analysis
