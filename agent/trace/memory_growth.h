#pragma once

#include <istream>
#include <map>
#include <optional>

#include "cgroup/identity.h"
#include "output/event/event.h"

namespace lockblame::agent {

struct HostMemory {
  std::uint64_t total_bytes = 0;
  std::uint64_t available_bytes = 0;
};

// From the text of /proc/meminfo.
HostMemory parse_host_memory(std::istream& text);

// Finds the workload that took the memory when the whole host runs short. That is the one that has
// grown, which need not be the largest: a database may have had half of the memory for months.
class MemoryGrowth {
 public:
  struct Taker {
    cgroup::Id workload;
    double share;  // its share of the growth in memory use of all workloads together
  };

  // A cgroup with an id above `newest_at_start` was created after the agent started, so all of its
  // memory counts as growth.
  explicit MemoryGrowth(cgroup::Id newest_at_start) : newest_at_start_(newest_at_start) {}

  // Call this once a window, with the bytes that each workload uses. Returns nothing while the host
  // has enough memory, or if no single workload stands out.
  std::optional<Taker> update(std::map<cgroup::Id, std::uint64_t> in_use, const HostMemory& host,
                              event::Nanos window);

 private:
  cgroup::Id newest_at_start_;
  std::map<cgroup::Id, double> usual_bytes_;
};

}  // namespace lockblame::agent
