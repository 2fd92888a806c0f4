#pragma once

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// Whether the holder is the waiter's own workload, another in its pod, or a neighbour. The result
// is kUnknown if a cgroup's path is not known, or if both cgroups are of a kind that unrelated
// workloads may share, such as the root cgroup on a host with cgroup v1.
event::Relation relation(const Identity& waiter, const Identity& holder);

}  // namespace lockblame::cgroup
