#pragma once

#include "bpf/symbols/object.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Why a task is blocked, and who can unblock it.
struct Explanation {
  Cause cause;
  Stack stack;
  Address busy_disk = 0;  // the awaited disk, if other workloads' use of it can lengthen the wait
  Address fuse_connection = 0;
  bool may_hang = true;
  // Set if the kernel may repeat this sleep many times within one system call, so that the sleeps
  // should be joined into one wait: see looping_calls.h.
  bool may_loop = false;
  // Set for a wait for a file server that has only just begun. Most such waits end at once, so the
  // costly search for the mount has not been made, and the cause lacks its server and mount point.
  bool is_provisional = false;
  std::uint64_t request_start = 0;  // when the awaited NFS request began (monotonic ns), or 0
  std::optional<SampledParty> holder;
  std::optional<SampledParty> suspect;
  State holder_state = State::kNone;
  // The state to report for this task if it holds a lock during this sleep. kNone means that the
  // scheduler's state for it is right.
  State own_state = State::kNone;

  // The remaining fields are for waits for another task: see task_waits.h.
  std::uint64_t object = 0;
  Reason reason = Reason::kNone;  // why there is no holder
  bool is_meant = false;          // the wait looks intended so far, so its time is not counted
  Instant counts_from;            // time before this is not counted, as it may have been intended
  bool is_a_deadlock = false;     // see Inspection::is_a_deadlock in sample.h
  std::vector<Inspection::ChainLink> trail;

  // Returns a hash of what is being waited for. Waits with the same hash belong to the same hang.
  [[nodiscard]] std::uint64_t what() const;
  [[nodiscard]] Sample sample(SampledParty waiter, const Totals& totals) const;
  [[nodiscard]] Inspection inspection(SampledParty waiter, Nanos age) const;
};

}  // namespace lockblame::bpf
