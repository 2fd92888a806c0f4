#include "output/event/workload.h"

#include <boost/container_hash/hash.hpp>

namespace lockblame::event {
namespace {

// The path up to the end of the first folder that `is_top` accepts. Empty if there is none.
std::string_view path_up_to(std::string_view path, auto is_top) {
  for (std::size_t start = 1; start < path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    if (is_top(path.substr(start, end - start))) return path.substr(0, end);
    start = end + 1;
  }
  return {};
}

// A workload can have child cgroups. Returns the path of its topmost cgroup, which is the one named
// after its container, its systemd unit or its virtual machine.
std::string_view top_cgroup_of(const Workload& workload) {
  const std::string_view path = workload.cgroup_path;
  if (const std::string& id = workload.container_id; !id.empty()) {
    const auto top = path_up_to(path, [&](auto folder) { return folder.find(id) != folder.npos; });
    if (!top.empty()) return top;
  }
  for (const std::string* name : {&workload.unit, &workload.name}) {
    if (name->empty()) continue;
    const auto top = path_up_to(path, [&](auto folder) { return folder.ends_with(*name); });
    if (!top.empty()) return top;
  }
  if (workload.role != Role::kContainer && workload.role != Role::kVm) return path;
  // Look for a folder whose name contains the workload's own name. For example, the virtual machine
  // "heron" is in a folder such as "qemu-4-heron.libvirt-qemu". A nested container is named
  // "outer/inner", and only "inner" is looked for.
  const std::string own_name = workload.name.substr(workload.name.rfind('/') + 1);
  const auto top =
      path_up_to(path, [&](auto folder) { return folder.find(own_name) != folder.npos; });
  return top.empty() ? path : top;
}

}  // namespace

WorkloadKey key_of(const Workload& workload) {
  if (workload.role == Role::kKernel) return 0;
  const std::hash<std::string_view> hash;
  std::size_t key = hash(workload.name.empty() ? workload.cgroup_id : workload.name);
  boost::hash_combine(key, hash(top_cgroup_of(workload)));
  return key;
}

}  // namespace lockblame::event
