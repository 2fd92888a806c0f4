#pragma once

#include <map>

#include "bpf/tracer/blockers/task_waits.h"

namespace lockblame::bpf {

// To explain a wait, the agent examines its holder. That means explaining the holder's own wait,
// and so on. This class keeps the recursion finite and cheap. It stops at a thread that comes up a
// second time, which means a deadlock. It also caches each answer briefly, since hundreds of
// waiters can have the same holder.
class HolderWalk {
 public:
  struct Waiter {
    std::uint32_t tid = 0;
    Cause cause;
    Instant start;
  };

  HolderWalk(const Probes& probes, TaskWaits::Examine examine)
      : probes_(probes), examine_(std::move(examine)) {}

  // Call enter() before looking for a waiter's holder, and leave() afterwards. In between,
  // examine() recognises that waiter if it comes up as a holder, and does not recurse into it.
  void enter(Waiter waiter) { waiters_.push_back(std::move(waiter)); }
  void leave() { waiters_.pop_back(); }

  // Fills in the holder's stack and, if it is stuck too, what it waits for. `state` is the holder's
  // lb_state as the probes saw it. Returns the state to report.
  HolderState examine(SampledParty& holder, unsigned state);

 private:
  struct WalkedHolder {
    // The holder's count of context switches. If that changes, the holder has run since, and this
    // cached result is out of date.
    std::uint64_t switches = 0;
    SampledParty holder;
    HolderState state;
  };

  const Probes& probes_;
  TaskWaits::Examine examine_;
  // The chain of waiters being followed. Each one is the holder that the previous one waits for.
  std::vector<Waiter> waiters_;
  std::map<std::uint32_t, WalkedHolder> answers_;  // by thread
  Instant answers_since_;
};

}  // namespace lockblame::bpf
