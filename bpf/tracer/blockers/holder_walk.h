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

  // Call these two around the work that looks for a waiter's holder.
  void enter(Waiter waiter) { waiters_.push_back(std::move(waiter)); }
  void leave() { waiters_.pop_back(); }

  // Fills in the holder's stack and its own cause, and gives its state. `state` is an lb_state.
  HolderState examine(SampledParty& holder, unsigned state);

 private:
  struct WalkedHolder {
    std::uint64_t switches = 0;  // the answer is no longer valid once the holder has run
    SampledParty holder;
    HolderState state;
  };

  const Probes& probes_;
  TaskWaits::Examine examine_;
  // The chain being followed. Each entry holds what the entry before it waits for.
  std::vector<Waiter> waiters_;
  std::map<std::uint32_t, WalkedHolder> answers_;  // by thread
  Instant answers_since_;
};

}  // namespace lockblame::bpf
