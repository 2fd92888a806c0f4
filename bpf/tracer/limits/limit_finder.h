#pragma once

#include <map>

#include "bpf/symbols/cause.h"
#include "bpf/tracer/limits/memory_limits.h"
#include "bpf/tracer/names.h"

namespace lockblame::bpf {

// Finds the memory or I/O limit that is behind a sleep, even where the sleep's stack shows only an
// ordinary wait for a disk.
class LimitFinder {
 public:
  struct Sleep {
    std::uint64_t cgroup = 0;
    std::uint32_t tid = 0;
    Address task = 0;                   // 0 if the sleep is over
    unsigned sleep_flags = 0;           // lb_sleep_flags bits
    std::uint64_t limiting_cgroup = 0;  // the cgroup whose memory limit the task hit, or 0
    Address disk = 0;
  };

  struct FoundLimit {
    CauseKind kind;
    Limit limit;
  };

  LimitFinder(const Probes& probes, const Names& names, WorkloadOf workload_of);

  std::optional<FoundLimit> find(const Sleep& sleep, const Diagnosis& diagnosis, Instant now);
  void forget_unused(Instant now);

  MemoryLimits& memory() { return memory_; }

 private:
  std::optional<Limit> memory_limit_of(const Sleep& sleep, const Diagnosis& diagnosis, Instant now);
  std::optional<Limit> io_limit_of(const Sleep& sleep, bool is_writing, Instant now);

  const Probes& probes_;
  const Names& names_;
  MemoryLimits memory_;
  // After a sleep is over, nothing shows whether io.max delayed it. So it is assumed to be like the
  // last sleep that was seen in progress with the same key: the cgroup, the disk, and whether it
  // was a write. A key is in this map only if io.max did delay that last sleep. The value is the
  // limit, and when it was seen.
  std::map<std::tuple<std::uint64_t, Address, bool>, std::pair<Limit, Instant>> held_back_;
};

}  // namespace lockblame::bpf
