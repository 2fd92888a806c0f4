#pragma once

#include <functional>
#include <map>
#include <span>

#include "bpf/tracer/finished_waits.h"
#include "bpf/tracer/sample.h"

namespace lockblame::agent {

// Measures for how long at least one task of each workload was waiting. Time is sampled at instants
// 2^20 ns (about 1 ms) apart, and this class counts the instants at which any task waited.
class WallTime {
 public:
  struct Waited {
    bpf::Nanos on_locks{};
    bpf::Nanos blocked{};
    bpf::Nanos thread_time{};
  };

  // The part of a bpf::Sample that this class needs: which cgroup waited, whether for a lock, and
  // for how long. The caller leaves out the waits of interrupt handlers, because those do not
  // belong to any workload.
  struct SampleTimes {
    std::uint64_t cgroup = 0;
    bpf::WaitSource source = bpf::WaitSource::kLock;
    bpf::Totals totals;
  };

  // The data from one poll of the probes.
  struct Poll {
    bpf::Instant now;
    std::span<const SampleTimes> drained;
    std::span<const bpf::WaitPeriod> finished;
    bpf::Instant listed;
    std::span<const bpf::Pending> pending;  // the waits that were in progress at `listed`
  };

  // A ring buffer with one bit for each recent instant, about 1 ms apart. It covers two seconds,
  // because sleeping tasks are found by scanning all tasks, and on a large host that may find one
  // up to a second after it went to sleep.
  using RecentInstants = std::bitset<2048>;

  using WorkloadOf = std::function<std::uint64_t(std::uint64_t cgroup)>;

  explicit WallTime(WorkloadOf workload_of) : workload_of_(std::move(workload_of)) {}

  void add(const Poll& look);

  // Returns the times since the last call, for each workload that waited at all.
  std::map<std::uint64_t, Waited> take();

 private:
  struct Account {
    RecentInstants counted;
    std::int64_t instants = 0;
    bpf::Nanos thread_time{};

    void mark(const RecentInstants& more);
  };

  Account& account_of(std::uint64_t cgroup, bpf::WaitSource source);
  void add_after_a_pause(const Poll& look, std::int64_t before);

  WorkloadOf workload_of_;
  // Keyed by workload, and by a flag that is false for lock waits and true for all other waits.
  std::map<std::pair<std::uint64_t, bool>, Account> accounts_;
  std::int64_t last_instant_ = 0;
  std::int64_t last_listed_ = 0;
};

}  // namespace lockblame::agent
