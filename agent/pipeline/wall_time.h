#pragma once

#include <functional>
#include <map>
#include <span>

#include "bpf/tracer/sample.h"

namespace lockblame::agent {

// How long at least one task of each workload was waiting, by counting the instants at which one
// was.
class WallTime {
 public:
  struct Waited {
    bpf::Nanos on_locks{};
    bpf::Nanos blocked{};
    bpf::Nanos thread_time{};
  };

  // What one look at the probes gave.
  struct Look {
    bpf::Instant now;
    const bpf::Samples& drained;
    std::span<const bpf::FinishedWait> finished;
    bpf::Instant listed;
    std::span<const bpf::Pending> pending;  // the waits that were in progress at `listed`
  };

  // A ring of instants. On a large host a sleep is found only by the next scan, up to a second
  // after it began, so this goes back two.
  using Recent = std::bitset<2048>;

  using WorkloadOf = std::function<std::uint64_t(std::uint64_t cgroup)>;

  explicit WallTime(WorkloadOf workload_of) : workload_of_(std::move(workload_of)) {}

  void add(const Look& look);

  // Since the last call, for each workload that waited at all.
  std::map<std::uint64_t, Waited> take();

 private:
  struct Account {
    Recent counted;
    std::int64_t instants = 0;
    bpf::Nanos thread_time{};

    void mark(const Recent& more);
  };

  Account& account_of(std::uint64_t cgroup, bpf::WaitSource source);
  void add_after_a_pause(const Look& look, std::int64_t before);

  WorkloadOf workload_of_;
  // By workload, and by whether it was outside the locks.
  std::map<std::pair<std::uint64_t, bool>, Account> accounts_;
  std::int64_t last_instant_ = 0;
  std::int64_t last_listed_ = 0;
};

}  // namespace lockblame::agent
