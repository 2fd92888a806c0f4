#include "cgroup/relation.h"

namespace lockblame::cgroup {

event::Relation relation(const Identity& waiter, const Identity& holder) {
  using event::Relation;
  if (waiter.cgroup_path.empty() || holder.cgroup_path.empty()) {
    return waiter.id != 0 && waiter.id == holder.id ? Relation::kSelf : Relation::kUnknown;
  }
  if (waiter.workload_key == holder.workload_key) {
    return waiter.workload_key.empty() ? Relation::kUnknown : Relation::kSelf;
  }
  return !waiter.pod_key.empty() && waiter.pod_key == holder.pod_key ? Relation::kPod
                                                                     : Relation::kNeighbour;
}

}  // namespace lockblame::cgroup
