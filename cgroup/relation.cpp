#include "cgroup/relation.h"

namespace lockblame::cgroup {

std::string_view relation(const Identity& waiter, const Identity& holder) {
  if (waiter.cgroup_path.empty() || holder.cgroup_path.empty()) {
    return waiter.id != 0 && waiter.id == holder.id ? "self" : "unknown";
  }
  if (waiter.workload_key == holder.workload_key) {
    return waiter.workload_key.empty() ? "unknown" : "self";
  }
  return !waiter.pod_key.empty() && waiter.pod_key == holder.pod_key ? "pod" : "neighbour";
}

}  // namespace lockblame::cgroup
