#pragma once

#include <string>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

using namespace std::chrono_literals;

inline bpf::Party party(std::uint64_t cgroup, std::uint32_t tid = 1) {
  return {.cgroup = cgroup, .task = bpf::Task{tid, tid, "process", "thread"}};
}

// One wait. A holder of 0 is none.
inline bpf::Sample sample(std::uint64_t waiter, std::uint64_t lock, std::uint64_t holder,
                          bpf::Nanos time) {
  bpf::Sample made{party(waiter), "task",
                   bpf::Lock{{"lock" + std::to_string(lock)}, "mutex", "", lock}};
  made.waiter->weight = time;
  if (holder != 0) made.holder = party(holder);
  made.totals = {1, time, time, time};
  return made;
}

// Cgroup N is the service N.service.
inline Presenter presenter_for(const TraceOptions& options) {
  return {
      options, [](cgroup::Id id) {
        const std::string unit = std::to_string(id) + ".service";
        return std::make_shared<cgroup::Identity>(cgroup::Identity{
            {.name = unit, .role = "host", .cgroup_path = "/system.slice/" + unit, .unit = unit},
            id,
            unit});
      }};
}

}  // namespace lockblame::agent
