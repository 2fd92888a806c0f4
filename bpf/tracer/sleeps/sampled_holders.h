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
  // Adds the file and the suspect to the explanation of finished waits, if the recent samples agree
  // on them. Returns false if no recently sampled wait of this cgroup counted as a problem. The
  // finished waits are then assumed to be meant, that is, waits for the workload's own tasks.
  bool complete(std::uint64_t waiter, Explanation& why, Instant now);

 private:
  struct LastSample {
    Cause cause;
    std::optional<SampledParty> holder;
    Instant counted_at;
    // When a sampled wait last had a different file or holder, or was meant.
    Instant differed_at;
  };

  std::map<std::uint64_t, LastSample> entries_;  // by the waiter's cgroup
};

}  // namespace lockblame::bpf
