#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// When a task of a cgroup was in a long wait that has since ended.
struct WaitPeriod {
  std::uint64_t cgroup = 0;
  WaitSource source = WaitSource::kLock;
  Instant start;
  Nanos length{};
};

// The long waits that have ended since the agent's last poll. On an overloaded host there can be a
// thousand, and each takes several kilobytes with its stacks. A stall's event describes only its
// longest wait, so of the others only the times are kept.
class FinishedWaits {
 public:
  void add(FinishedWait wait);

  // The longest wait of each cgroup for each lock or cause.
  [[nodiscard]] std::span<const FinishedWait> longest() const { return longest_; }
  // All of the waits, except those in interrupts.
  [[nodiscard]] std::span<const WaitPeriod> periods() const { return periods_; }

 private:
  // The waiter's cgroup, and the wait's `what`, `inherited` and is_hang().
  using WaitKey = std::tuple<std::uint64_t, std::uint64_t, bool, bool>;

  std::map<WaitKey, std::size_t> index_in_longest_;
  std::vector<FinishedWait> longest_;
  std::vector<WaitPeriod> periods_;
};

}  // namespace lockblame::bpf
