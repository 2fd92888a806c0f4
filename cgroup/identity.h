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

// The workload behind a cgroup. Its names are still bytes, and may not be text.
struct Identity : event::Workload {
  Id id = 0;

  // Equal for the cgroups of one workload, and of one pod. Unlike ids and names, a tenant cannot
  // forge them. The first is empty where unrelated tenants may share the cgroup.
  std::string workload_key;
  std::string pod_key;

  // The host's workload that made this one below itself, and so could have made its ids up.
  std::shared_ptr<const Identity> maker;

  // Its path or its runtime's files have yet to be read, so names may follow in a moment.
  bool pending = false;

  // The cgroups above it, without the root.
  std::vector<Id> ancestors;
};

}  // namespace lockblame::cgroup
