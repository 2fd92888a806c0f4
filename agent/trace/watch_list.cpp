#include "agent/trace/watch_list.h"

#include <algorithm>

namespace lockblame::agent {

WatchList choose_watched(const std::vector<std::shared_ptr<const cgroup::Identity>>& living,
                         const std::function<cgroup::Id(cgroup::Id)>& workload_of,
                         const std::function<bool(const cgroup::Identity&)>& is_wanted,
                         const std::set<cgroup::Id>& first, std::size_t room) {
  using event::Role;
  std::vector<const cgroup::Identity*> tops;
  std::set<cgroup::Id> parents;
  for (const auto& each : living) {
    // The root cgroup is skipped, because its pressure files describe the whole host.
    if (each->id == cgroup::kRootId || each->cgroup_path.empty()) continue;
    if (workload_of(each->id) != each->id) continue;
    tops.push_back(each.get());
    parents.insert(each->ancestors.begin(), each->ancestors.end());
  }
  // Parents such as a slice or a pod are skipped. Their figures include those of the workloads in
  // them, so the same pressure would be reported twice.
  std::erase_if(tops, [&](const cgroup::Identity* each) {
    const bool is_only_a_parent = each->role != Role::kContainer && parents.contains(each->id);
    return is_only_a_parent || !is_wanted(*each);
  });
  std::ranges::sort(tops, {}, [&first](const cgroup::Identity* each) {
    return std::tuple(!first.contains(each->id), each->role != Role::kContainer, each->id);
  });
  WatchList list{.left_out = tops.size() - std::min(tops.size(), room)};
  tops.resize(tops.size() - list.left_out);
  for (const cgroup::Identity* each : tops) list.paths[each->id] = each->cgroup_path;
  return list;
}

}  // namespace lockblame::agent
