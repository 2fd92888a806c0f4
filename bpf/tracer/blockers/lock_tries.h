#pragma once

#include <map>

#include "bpf/tracer/sleeps/blocked_task.h"

namespace lockblame::bpf {

// Turns a thread's repeated tries at a file lock into one wait. The probes note the failed tries:
// see lock_tries.bpf.h. They are a wait only if the thread sleeps on a timer between them, since a
// program that tries a lock in passing and goes on with other work is not held up.
class LockTries {
 public:
  LockTries(const Probes& probes, Explainer& explainer) : probes_(probes), explainer_(explainer) {}

  // look() adds the threads that have been trying for as long as a hang to `pending`, and the time
  // waited since the last call to `samples`. take_finished() returns such hangs that have ended,
  // and inspect() describes one that is still pending.
  void look(Instant now, std::vector<Pending>& pending, Samples& samples);
  std::vector<FinishedWait> take_finished() { return std::exchange(finished_, {}); }
  std::optional<Inspection> inspect(const Pending& wait);

 private:
  struct Trier {
    lb_lock_tries tries{};  // a copy of the probes' latest record for this thread
    BlockedTask task;
    std::optional<Explanation> why;  // the cause and holder; empty unless the tries count as a wait
    Instant counted_until;
    Instant next_explanation;
    // How often the thread was seen asleep on a timer, minus how often it was seen in other sleeps.
    int timer_sightings = 0;
    bool is_seen = false;
  };

  void see(const lb_lock_tries& tries, Instant now, Samples& samples);
  void explain(Trier& trier, Instant now, Samples& samples);
  void charge(Trier& trier, Instant until, Samples& samples);
  void end(Trier& trier, Samples& samples);

  const Probes& probes_;
  Explainer& explainer_;
  std::map<std::uint32_t, Trier> triers_;  // by thread
  std::vector<FinishedWait> finished_;
  std::size_t explained_in_this_look_ = 0;
};

}  // namespace lockblame::bpf
