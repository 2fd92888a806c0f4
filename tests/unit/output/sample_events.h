// Small events for tests, built in one expression.
#pragma once

#include <chrono>
#include <string>

#include "output/event/event.h"

namespace lockblame::samples {

using namespace std::chrono_literals;

inline constexpr event::Time kNoon{std::chrono::sys_days(2026y / 1 / 9) + 12h};

inline event::Party party(const std::string& name) {
  return {
      .workload = {.name = name, .cgroup_id = "7", .cgroup_path = name == "/" ? name : "/" + name}};
}

// A row with one wait of length `time` for a mutex. An empty `holder` means that none is known.
inline event::Row row(const std::string& waiter, const std::string& lock, const std::string& holder,
                      event::Nanos time) {
  event::Row row{{.awaited = event::Lock{.name = lock, .kind = "mutex"}, .waiter = party(waiter)}};
  row.interval = 10s;
  row.wait = {1, time, time, time};
  if (holder.empty()) return row;
  row.relation = holder == waiter ? event::Relation::kSelf : event::Relation::kNeighbour;
  row.holder = party(holder);
  return row;
}

// Waits of a millisecond that add up to `time`.
inline event::Row short_waits(const std::string& waiter, const std::string& lock,
                              const std::string& holder, event::Nanos time) {
  event::Row made = row(waiter, lock, holder, time);
  made.wait = {static_cast<std::uint64_t>(time / 1ms), time, 1ms, 1ms};
  return made;
}

inline event::Row blocked(const std::string& waiter, event::CauseKind kind, event::Nanos time) {
  event::Row made = short_waits(waiter, "", "", time);
  made.awaited = event::Cause{kind};
  return made;
}

inline event::LongWait stall(const std::string& id, bool ongoing, event::Nanos duration) {
  event::LongWait made{{.awaited = event::Lock{.name = "rtnl_mutex", .kind = "mutex"},
                        .relation = event::Relation::kNeighbour,
                        .waiter = party("web"),
                        .holder = party("backup")}};
  made.id = id;
  made.ongoing = ongoing;
  made.duration = duration;
  made.waiters = 1;
  return made;
}

inline event::Event at(event::Time time, event::Body body, std::uint64_t seq = 0) {
  return {
      .timestamp = time, .run_id = "run", .seq = seq, .host_name = "node", .body = std::move(body)};
}

inline event::Event now(event::Body body) {
  return at(kNoon, std::move(body));
}

}  // namespace lockblame::samples
