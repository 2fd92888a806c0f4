#pragma once

#include <map>

#include "bpf/tracer/sleeps/explanation.h"

namespace lockblame::bpf {

// The probes time every short wait for a file lock at its wake-up, but by then the holder has let
// go. The holder is known only for the few waits that a scan finds in progress. This class
// remembers those holders, and offers them as suspects for the same cgroup's other short waits.
class SampledHolders {
 public:
  void note(std::uint64_t waiter, const Explanation& why, Instant now);
  // Fills in `why`, which describes finished waits of the cgroup `waiter` for a file lock. If its
  // recent waits that were seen in progress all had the same file and holder, adds that file, and
  // that holder as a suspect. Returns false if none of those recent waits was a problem. The
  // finished waits are then assumed to be intended, that is, waits for the workload's own tasks.
  bool complete(std::uint64_t waiter, Explanation& why, Instant now);

 private:
  struct LastSample {
    Cause cause;
    std::optional<SampledParty> holder;
    Instant counted_at;
    // When one of the cgroup's waits last had another file or holder than the one before it, or was
    // intended. No suspect is offered for a while after that.
    Instant differed_at;
  };

  std::map<std::uint64_t, LastSample> entries_;  // by the waiter's cgroup
};

}  // namespace lockblame::bpf
