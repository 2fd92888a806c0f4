#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

// The workloads whose pressure files are read.
struct WatchList {
  std::map<cgroup::Id, std::string> paths;  // of their top cgroups
  std::size_t left_out = 0;                 // for want of room
};

// Chooses every workload that `is_wanted` among the living cgroups. Where there are more than
// `room`, those in `first` come first, and then containers.
WatchList choose_watched(const std::vector<std::shared_ptr<const cgroup::Identity>>& living,
                         const std::function<cgroup::Id(cgroup::Id)>& workload_of,
                         const std::function<bool(const cgroup::Identity&)>& is_wanted,
                         const std::set<cgroup::Id>& first, std::size_t room);

}  // namespace lockblame::agent
