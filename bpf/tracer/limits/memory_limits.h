#pragma once

#include <functional>
#include <map>

#include "bpf/probes/tables.h"
#include "bpf/tracer/limits/limit.h"
#include "bpf/tracer/sample.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

// Tracks the memory limits of waiting cgroups and their ancestors, using the kernel's own counts of
// how often each limit was reached. Each query takes a cgroup and the id of any thread in it,
// because the probes reach the cgroup through that thread.
class MemoryLimits {
 public:
  using Read = std::function<std::optional<lb_memory_limits>(std::uint32_t tid)>;

  MemoryLimits(Read read, WorkloadOf workload_of)
      : read_(std::move(read)), workload_of_(std::move(workload_of)) {}

  void note_reads(std::uint64_t workload, std::uint64_t bytes);
  void forget_unused(Instant now);

  // Returns the limit of this cgroup or of an ancestor that was reached in the last 3 s, if any.
  std::optional<Limit> reached_lately(std::uint64_t cgroup, std::uint32_t tid, Instant now);
  // Returns the limit that the cgroup has been reaching, but only if the cgroup is thrashing: much
  // of what it reads is pages that were evicted earlier. A backup that reads each file once is at
  // its limit too, but more memory would not spare it any waiting.
  std::optional<Limit> thrashing_under(std::uint64_t cgroup, std::uint32_t tid, Instant now);
  // Use this when the probes have already found which cgroup's limit stopped the thread. `owner` is
  // that cgroup: either `cgroup` or one above it. This gives the owner's memory.high if `is_high`,
  // and otherwise its memory.max.
  Limit limit_of(std::uint64_t owner, bool is_high, std::uint64_t cgroup, std::uint32_t tid,
                 Instant now);

 private:
  struct Watched {
    lb_memory_limits counts{};
    Instant read_at;
    std::optional<Limit> reached;
    Instant reached_at;
    // A workload thrashes if much of what it reads is refaults: evicted pages that are read in
    // again. The kernel updates its count of those only now and then, so compare() waits until the
    // count changes, or for kRecent at most. `bytes_read` and `refaults_changed_at` hold the
    // workload's bytes read, and the time, at the previous comparison.
    std::uint64_t bytes_read = 0;
    Instant refaults_changed_at;
    Instant thrashed_at;
  };

  const Watched& watch(std::uint64_t cgroup, std::uint32_t tid, Instant now);
  void compare(Watched& watched, const lb_memory_limits& counts, Instant now);

  Read read_;
  WorkloadOf workload_of_;
  std::map<std::uint64_t, Watched> watched_;           // by cgroup
  std::map<std::uint64_t, std::uint64_t> bytes_read_;  // by workload, for those in `watched_`
};

}  // namespace lockblame::bpf
