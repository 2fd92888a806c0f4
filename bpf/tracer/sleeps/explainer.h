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

// Works out why a task is blocked, and who is responsible. The first two overloads of explain()
// return nothing if the task was idle and not blocked, for example if it was waiting for work.
class Explainer {
 public:
  Explainer(const Probes& probes, const Names& names, LimitFinder& limits, const CpuLedger& cpus,
            WorkloadOf workload_of);

  // Works out what a sleeping task is waiting for, and who is behind that. Since the task is still
  // asleep, its kernel stack can be searched for the disk, file lock or other object concerned.
  std::optional<Explanation> explain(const SavedTask& task);
  // Explains a group of similar finished sleeps, which the probes have added up in `row`.
  // `candidate` is the possible holder that the probes recorded.
  std::optional<Explanation> explain(const lb_row& row, Stack stack,
                                     std::optional<SampledParty> candidate);
  // Explains the wait of a thread that has been retrying a file lock since `start`, instead of
  // sleeping until the lock is free.
  Explanation explain(const FileLock& request, const lb_actor& waiter, Instant start);

  // Fills in the holder's stack, and its cause if the holder is itself stuck. `state` is the
  // holder's lb_state as the probes saw it. Returns the state to report, which the stack may make
  // more exact.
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
  // For a finished sleep, the probes record only the storage of the file that its system call was
  // given, but the task may have waited for another disk. The real disk and file system (a Place)
  // can be found only while a sleep is in progress. This map remembers them where they differed,
  // and a finished sleep with the same key is assumed to have waited for the same place. The key is
  // the cgroup, the file's storage and the function that slept.
  Habits habits_;
  Instant habits_since_;
};

}  // namespace lockblame::bpf
