#pragma once

#include "bpf/tracer/disks/dirty_backlog.h"

namespace lockblame::bpf {

// Decides whether one disk is really busy, and which workload keeps it so.
class DiskLoad {
 public:
  // In both of these, a `workload` of 0 stands for the kernel.
  void add_writes(std::uint64_t workload, std::uint64_t bytes, Instant now);
  void add_reads(std::uint64_t workload, std::uint64_t bytes, std::uint64_t requests);
  // `done` is what the disk has finished in the time `elapsed`.
  void add_progress(const DiskCounts& done, Nanos elapsed, Instant now);
  void judge(Instant now);

  // is_empty() is true when no reads or writes are left to track. has_much_work() is true when
  // there are enough of them that the disk may be busy.
  [[nodiscard]] bool is_empty() const { return backlog_.is_empty() && read_work_.empty(); }
  [[nodiscard]] bool has_much_work() const;
  [[nodiscard]] const std::optional<SampledParty>& suspect() const { return suspect_; }

 private:
  [[nodiscard]] std::optional<SampledParty> main_reader() const;

  DirtyBacklog backlog_;
  // Work is measured in bytes, plus a fixed amount for each request. These three totals halve every
  // half second, so they reflect only recent work.
  std::map<std::uint64_t, double> read_work_;  // by workload
  double finished_reads_ = 0;
  double finished_writes_ = 0;
  Instant busy_until_;
  std::optional<SampledParty> suspect_;
};

}  // namespace lockblame::bpf
