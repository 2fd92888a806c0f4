#pragma once

#include <deque>
#include <map>

#include "bpf/tracer/disks/disk_counts.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Estimates how much data each cgroup has written that one disk has not stored yet. The disk is
// assumed to store the oldest data first.
class DirtyBacklog {
 public:
  // Adds bytes that a cgroup has just written. A `cgroup` of 0 stands for the kernel.
  void add(std::uint64_t cgroup, std::uint64_t bytes, Instant now);
  // Removes from the backlog what the disk has stored in the time `elapsed`.
  void work_off(const DiskCounts& done, Nanos elapsed, Instant now);
  void judge(Instant now);

  [[nodiscard]] bool is_empty() const { return batches_.empty(); }
  [[nodiscard]] bool is_large() const;
  // The cgroup that wrote most of the backlog, if one clearly did. There is no suspect while the
  // disk finishes no writes, or spends more time reading than writing.
  [[nodiscard]] const std::optional<SampledParty>& suspect() const { return suspect_; }

 private:
  using BytesByCgroup = std::map<std::uint64_t, double>;

  struct Batch {
    Instant written;
    BytesByCgroup bytes;
    double share_left = 1;
  };

  std::deque<Batch> batches_;
  std::optional<SampledParty> suspect_;
  Instant busy_until_;
};

}  // namespace lockblame::bpf
