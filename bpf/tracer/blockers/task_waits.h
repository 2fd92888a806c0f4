#pragma once

#include "bpf/tracer/blockers/output_trail.h"
#include "bpf/tracer/sleeps/explanation.h"

namespace lockblame::bpf {

// What a holder is doing, and since when it has been unable to go on, if it is stuck.
struct HolderState {
  State state = State::kNone;
  std::optional<Instant> stuck_since;
};

// Names the task that a waiter is waiting for, and decides whether the wait is a problem. Many
// waits for another task are intended, which the code calls "meant". A standby waits for its
// leader's file lock, `tar` waits for its own `gzip`, and the workers of a pool wait for the mutex
// that the worker in accept() holds. Such waits must not be reported.
class TaskWaits {
 public:
  // Fills in a holder's stack and, if it is stuck too, what it waits for. `state` is an lb_state.
  using Examine = std::function<HolderState(SampledParty& holder, unsigned state)>;

  TaskWaits(const Probes& probes, const Names& names, WorkloadOf workload_of, Examine examine)
      : probes_(probes),
        names_(names),
        finder_(probes, names, std::move(workload_of)),
        examine_(std::move(examine)) {}

  // Adds the holder to `why`, whose cause must be set already, and decides whether the wait is
  // intended (`why.is_meant`). Returns false if the task turns out to be idle.
  bool add_blocker(Explanation& why, const SavedTask& task, Instant now);
  // Like the overload above, for a thread that has been retrying a file lock since `start`.
  void add_blocker(Explanation& why, const FileLock& request, const lb_actor& waiter, Instant start,
                   Instant now);

 private:
  struct TaskWait {
    lb_actor waiter;
    Instant start;
    Instant now;
    // The waiter's count of context switches, which tells this sleep from its next sleep.
    std::uint64_t switches = 0;
  };

  // Copies the awaited object and its holder from `blocker` into `why`. If the holder is itself
  // stuck, returns when it got stuck.
  std::optional<Instant> add_holder(Explanation& why, const Blocker& blocker);
  Inspection::ChainLink link_to(const Holder& holder, Evidence evidence,
                                std::optional<Instant>& stuck_since);
  [[nodiscard]] bool is_own(const Blocker& blocker, const TaskWait& wait) const;

  // Each of these adds the holder to `why`, and returns the moment from which the wait counts as a
  // problem. They return nothing while the wait looks intended, or while its holder is not known
  // yet.
  std::optional<Instant> judge_file_lock(Explanation& why, const Blocker& blocker,
                                         const TaskWait& wait);
  std::optional<Instant> judge_output(Explanation& why, const Blocker& blocker,
                                      const TaskWait& wait);
  std::optional<Instant> judge_mutex(Explanation& why, const Blocker& blocker,
                                     const TaskWait& wait);

  // `reader` may have stopped reading because a pipe or socket that it writes to is full. This adds
  // that output's reader to `why`, and the next reader, and so on: see output_trail.h. Returns
  // false if those readers are not known yet.
  bool add_trail(Explanation& why, const Holder& reader, const TaskWait& wait);
  bool has_worked_throughout(const lb_task_facts& owner, const TaskWait& wait);
  [[nodiscard]] bool sleeps_for_ever(const lb_task_facts& owner) const;

  const Probes& probes_;
  const Names& names_;
  BlockerFinder finder_;
  OutputTrail trail_{probes_, names_, finder_};
  Examine examine_;
  Unchanged unchanged_;
};

}  // namespace lockblame::bpf
