#pragma once

#include <string>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

using namespace std::chrono_literals;

inline bpf::SampledParty party(std::uint64_t cgroup, std::uint32_t tid = 1) {
  return {.cgroup = cgroup, .task = event::Process{tid, "process", tid, "thread"}};
}

// A sample of one wait for a mutex. `waiter` and `holder` are cgroup ids, and a `holder` of 0 means
// that no holder is known.
inline bpf::Sample sample(std::uint64_t waiter, std::uint64_t lock, std::uint64_t holder,
                          bpf::Nanos time) {
  bpf::Sample made{party(waiter), event::Context::kTask,
                   bpf::SampledLock{{"lock" + std::to_string(lock)}, "mutex", "", lock}};
  made.waiter->weight = time;
  if (holder != 0) made.holder = party(holder);
  made.totals = {1, time, time, time};
  return made;
}

// The cgroups from this number on are children of cgroup 1.
inline constexpr cgroup::Id kFirstChild = 1'000'000;

// A presenter that names the cgroup with the id N as the systemd unit N.service. The cgroups from
// kFirstChild on belong to 1.service.
inline Presenter presenter_for(const TraceOptions& options) {
  return {options, [](cgroup::Id id) {
            const bool is_child = id >= kFirstChild;
            const std::string unit = std::to_string(is_child ? 1 : id) + ".service";
            const std::string below = is_child ? '/' + std::to_string(id) : "";
            auto identity = std::make_shared<cgroup::Identity>(
                cgroup::Identity{{.name = unit,
                                  .role = event::Role::kHost,
                                  .cgroup_path = "/system.slice/" + unit + below,
                                  .unit = unit},
                                 id,
                                 unit});
            if (is_child) identity->ancestors = {1};
            return identity;
          }};
}

}  // namespace lockblame::agent
