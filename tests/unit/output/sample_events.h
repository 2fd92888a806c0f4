// Small events for tests, built in one expression.
#pragma once

#include <chrono>
#include <string>

#include "output/event/event.h"

namespace lockblame::samples {

using namespace std::chrono_literals;

inline constexpr event::Time kNoon{std::chrono::sys_days(2026y / 1 / 9) + 12h};

inline event::Party party(const std::string& name) {
  return {.workload = {.name = name, .cgroup_id = "7", .cgroup_path = "/" + name}};
}

// One wait of `time`. An empty holder is an unknown one.
inline event::Contention row(const std::string& waiter, const std::string& lock,
                             const std::string& holder, event::Nanos time) {
  event::Contention row{.interval = 10s,
                        .relation = holder == waiter ? "self" : "neighbour",
                        .lock = event::Lock{.name = lock, .kind = "mutex"},
                        .wait = {1, time, time, time},
                        .waiter = party(waiter)};
  if (holder.empty()) row.relation = "unknown";
  if (!holder.empty()) row.holder = party(holder);
  return row;
}

inline event::Stall stall(const std::string& id, bool ongoing, event::Nanos duration) {
  return {.id = id,
          .ongoing = ongoing,
          .duration = duration,
          .waiters = 1,
          .relation = "neighbour",
          .lock = {.name = "rtnl_mutex", .kind = "mutex"},
          .waiter = party("web"),
          .holder = party("backup")};
}

inline event::Event at(event::Time time, event::Body body, std::uint64_t seq = 0) {
  return {
      .timestamp = time, .run_id = "run", .seq = seq, .host_name = "node", .body = std::move(body)};
}

inline event::Event now(event::Body body) {
  return at(kNoon, std::move(body));
}

}  // namespace lockblame::samples
