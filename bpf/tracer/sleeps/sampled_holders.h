#pragma once

#include <map>

#include "bpf/tracer/sleeps/explanation.h"

namespace lockblame::bpf {

// The wake-up times every short wait for a file lock, but by then the lock has changed hands. Only
// the waits that a scan comes upon show who held it. This remembers those, so that a cgroup's other
// short waits can have that holder as their suspect.
class SampledHolders {
 public:
  void note(std::uint64_t waiter, const Explanation& why, Instant now);
  // Completes the explanation of finished waits. False if none of the cgroup's waits was lately
  // seen to count, in which case they are taken to be behind its own tasks, and so to be meant.
  bool complete(std::uint64_t waiter, Explanation& why, Instant now);

 private:
  struct Entry {
    Cause cause;
    std::optional<SampledParty> holder;
    Instant counted_at;
    Instant differed_at;  // when a wait was last seen with another file or holder, or to be meant
  };

  std::map<std::uint64_t, Entry> entries_;  // by the waiter's cgroup
};

}  // namespace lockblame::bpf
