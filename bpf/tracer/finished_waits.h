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

  // If one cgroup had several waits for the same lock, or for the same cause such as a disk, this
  // list has only the longest of them.
  [[nodiscard]] std::span<const FinishedWait> longest() const { return longest_; }
  // The start and length of every wait that was added. Waits of interrupt handlers are left out,
  // because they do not belong to any cgroup's tasks.
  [[nodiscard]] std::span<const WaitPeriod> periods() const { return periods_; }

 private:
  // Waits with the same key compete for one place in `longest_`. The key is made of the waiter's
  // cgroup, the id of what it waited for, whether the wait began before the agent started, and
  // whether the wait is reported as a hang or as a stall.
  using WaitKey = std::tuple<std::uint64_t, std::uint64_t, bool, bool>;

  std::map<WaitKey, std::size_t> index_in_longest_;
  std::vector<FinishedWait> longest_;
  std::vector<WaitPeriod> periods_;
};

}  // namespace lockblame::bpf
