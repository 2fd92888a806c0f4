#pragma once

#include <map>
#include <tuple>

#include "bpf/symbols/cause.h"
#include "bpf/tracer/blockers/holder_walk.h"
#include "bpf/tracer/cpu/cpu_ledger.h"
#include "bpf/tracer/limits/limit_finder.h"
#include "bpf/tracer/saved_task.h"
#include "bpf/tracer/sleeps/explanation.h"
#include "bpf/tracer/sleeps/recent_mounts.h"
#include "bpf/tracer/sleeps/sampled_holders.h"

namespace lockblame::bpf {

// Both kinds of explanation are empty for a task that is not blocked.
class Explainer {
 public:
  Explainer(const Probes& probes, const Names& names, LimitFinder& limits, const CpuLedger& cpus,
            WorkloadOf workload_of);

  // Of a sleep in progress, whose object can still be found.
  std::optional<Explanation> explain(const SavedTask& task);
  // Of finished sleeps, with the holder that the probes offered.
  std::optional<Explanation> explain(const lb_row& row, Stack stack,
                                     std::optional<SampledParty> candidate);
  // Of a thread that has been trying to take a file lock since `start`, without sleeping in it.
  Explanation explain(const FileLock& request, const lb_actor& waiter, Instant start);

  // Gives a holder its stack, and its cause if it is stuck itself. Gives its state.
  State examine(SampledParty& holder, unsigned state) { return state_of(holder, state).state; }

 private:
  struct Habit {
    Place place;
    bool varies = false;
  };
  using Habits = std::map<std::tuple<std::uint64_t, Address, std::string>, Habit>;

  HolderState state_of(SampledParty& holder, unsigned state);
  void add_mount(Explanation& explanation, const SavedTask& task, Instant now);
  void add_limit(Explanation& explanation, const Diagnosis& diagnosis,
                 const LimitFinder::Sleep& sleep);
  void remember(Habits::key_type key, const Place& place);

  const Probes& probes_;
  const Names& names_;
  LimitFinder& limits_;
  const CpuLedger& cpus_;
  HolderWalk holders_;
  TaskWaits task_waits_;
  RecentMounts mounts_;
  SampledHolders lock_holders_;
  Habits habits_;  // where each cgroup's sleeps in a function were seen to be, by their storage
  Instant habits_since_;
};

}  // namespace lockblame::bpf
