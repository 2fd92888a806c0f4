#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "output/event/workload.h"

namespace lockblame::cgroup {

using event::Role;

// The inode number of a cgroup v2 directory.
using Id = std::uint64_t;

inline constexpr Id kRootId = 1;

// The workload behind a cgroup. Its names are raw bytes, and may not be valid UTF-8.
struct Identity : event::Workload {
  Id id = 0;

  // All cgroups of one workload have the same workload_key, and all cgroups of one pod have the
  // same pod_key. A workload can copy another's container id or name, but cannot forge these keys.
  // workload_key is empty if unrelated workloads may share the cgroup, as they share the root
  // cgroup on a host with cgroup v1.
  std::string workload_key;
  std::string pod_key;

  // If this workload is nested in another, as with Docker inside a container, this is the outermost
  // workload. The outer workload chose the nested cgroup's path, and so could have made up the ids
  // in it.
  std::shared_ptr<const Identity> maker;

  // The cgroup's path or its runtime's files have not been read yet, so better names may follow.
  bool pending = false;

  // The ids of the cgroups above this one, outermost first and without the root.
  std::vector<Id> ancestors;

  bool operator==(const Identity&) const = default;
};

}  // namespace lockblame::cgroup
