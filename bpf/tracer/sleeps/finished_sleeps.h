#pragma once

#include <unordered_map>

#include "bpf/tracer/disks/disk_users.h"
#include "bpf/tracer/sleeps/explanations.h"

namespace lockblame::bpf {

// Turns the probes' raw totals of finished sleeps (lb_row) into Samples. Sleeps in which the task
// was only idle, and not blocked, are dropped.
class FinishedSleeps {
 public:
  FinishedSleeps(const Probes& probes, const Names& names, Explainer& explainer,
                 Explanations& explanations, const DiskUsers& disk_users);

  void decode(std::span<const lb_row> rows, Instant now, const SampleReceiver& receiver);
  std::optional<FinishedWait> decode(const lb_long_wait& wait, Instant now);

  [[nodiscard]] std::uint64_t lost_stacks() const { return lost_stacks_; }

 private:
  void keep_stack(const lb_row& row);
  Stack stack_of(const lb_row& row);
  std::optional<Explanation> explain(const lb_row& row, Stack stack, Instant now);

  const Probes& probes_;
  const Names& names_;
  Explainer& explainer_;
  Explanations& explanations_;
  const DiskUsers& disk_users_;
  // Stacks seen so far, by their hash. The probes do not unwind every sleep, so a row may carry
  // only the hash of a stack that came with an earlier row.
  std::unordered_map<std::uint64_t, std::vector<__u64>> frames_;
  std::vector<lb_row> awaiting_symbols_;
  std::uint64_t lost_stacks_ = 0;
};

}  // namespace lockblame::bpf
