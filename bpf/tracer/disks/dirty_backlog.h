#pragma once

#include <deque>
#include <map>

#include "bpf/tracer/disks/disk_counts.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// What each cgroup has written that one disk has not stored yet. The oldest is taken to go first.
class DirtyBacklog {
 public:
  // A cgroup of 0 is the kernel.
  void add(std::uint64_t cgroup, std::uint64_t bytes, Instant now);
  // Takes off what the disk has stored in the time `elapsed`.
  void work_off(const DiskCounts& done, Nanos elapsed, Instant now);
  void judge(Instant now);

  [[nodiscard]] bool is_empty() const { return batches_.empty(); }
  [[nodiscard]] bool is_large() const;
  // Whoever has written most. A disk that finishes nothing, or mostly reads, has nobody.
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
