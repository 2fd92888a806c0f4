#pragma once

#include <map>
#include <span>

#include "bpf/tracer/sample.h"

namespace lockblame::agent {

// How long at least one task of each cgroup was waiting, by counting the instants at which one was.
class WallTime {
 public:
  struct Waited {
    bpf::Nanos on_locks{};
    bpf::Nanos blocked{};
  };

  // Call it after each drain, with that drain and the waits that were in progress at `listed`.
  void add(bpf::Instant now, const bpf::Samples& drained, bpf::Instant listed,
           std::span<const bpf::Pending> pending);

  // Since the last call, for each cgroup that waited at all.
  std::map<std::uint64_t, Waited> take();

 private:
  struct Account {
    bpf::Instants counted;
    std::int64_t instants = 0;
    bpf::Nanos thread_time{};

    void mark(const bpf::Instants& more);
  };

  // By cgroup, and by whether it was outside the locks.
  std::map<std::pair<std::uint64_t, bool>, Account> accounts_;
  std::int64_t last_instant_ = 0;
  std::int64_t last_listed_ = 0;
};

}  // namespace lockblame::agent
