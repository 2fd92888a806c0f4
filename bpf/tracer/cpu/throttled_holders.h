#pragma once

#include <map>

#include "bpf/tracer/cpu/cpu_ledger.h"

namespace lockblame::bpf {

// A holder that runs out of CPU quota keeps its lock until the quota's next period. The resulting
// wait is usually too short to be reported as a stall (100 ms by default), and only a stall's
// report would name the CPU limit. So this class remembers the cgroups that were recently seen
// throttled while holding a lock, and adds the limit to the samples in which they are the holder.
class ThrottledHolders {
 public:
  void note(std::uint64_t holders_cgroup, CpuHoldUp limit, Instant now) {
    seen_[holders_cgroup] = {std::move(limit), now};
  }

  void forget_old(Instant now) {
    using namespace std::chrono_literals;
    std::erase_if(seen_, [now](const auto& each) { return now - each.second.second > 1s; });
  }

  void add_limit(Sample& sample) {
    using namespace std::chrono_literals;
    // A task that runs out of CPU quota while it holds a lock keeps that lock for many
    // milliseconds. If the holder never kept this sample's lock for that long, its CPU limit did
    // not cause these waits, and so is not named.
    if (!sample.lock || !sample.holder || sample.holds.max < 10ms) return;
    const auto found = seen_.find(sample.holder->cgroup);
    if (found != seen_.end()) found->second.first.give_to(*sample.holder);
  }

 private:
  std::map<std::uint64_t, std::pair<CpuHoldUp, Instant>> seen_;
};

}  // namespace lockblame::bpf
