#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

// The workloads whose pressure files are read.
struct WatchList {
  std::map<cgroup::Id, std::string> paths;  // the path of each workload's top cgroup
  std::size_t left_out = 0;                 // how many workloads did not fit
};

// Chooses every living workload for which `is_wanted` is true. If there are more than `room`, the
// workloads in `first` are preferred, and after them containers.
WatchList choose_watched(const std::vector<std::shared_ptr<const cgroup::Identity>>& living,
                         const std::function<cgroup::Id(cgroup::Id)>& workload_of,
                         const std::function<bool(const cgroup::Identity&)>& is_wanted,
                         const std::set<cgroup::Id>& first, std::size_t room);

}  // namespace lockblame::agent
