// The names of a workload. The code in the top-level folder cgroup/ looks them up.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "output/event/vocabulary.h"

namespace lockblame::event {

// A field is empty if its value is not known.
struct Workload {
  std::string name;
  Role role = Role::kNone;
  std::string cgroup_id;
  std::string cgroup_path;
  std::string container_id;
  std::string container_name;
  std::string image;
  std::string runtime;
  std::string outer_id;
  std::string k8s_namespace;
  std::string pod_name;
  std::string pod_uid;
  std::string pod_qos;
  std::string k8s_container;
  std::string unit;
  std::map<std::string, std::string> labels;
  // For a waiter only: the ids of the cgroups above its own, without the root cgroup.
  std::vector<std::string> cgroup_ancestors;
  std::string owner_kind;
  std::string owner_name;

  // The root cgroup holds the tasks that belong to no service or container, so it is not really one
  // workload.
  [[nodiscard]] bool is_root_cgroup() const { return cgroup_path.size() == 1; }

  bool operator==(const Workload&) const = default;
};

// Tells the workloads of one host apart. All the child cgroups of a container or a unit have the
// same key, and two workloads with one name have different keys.
using WorkloadKey = std::uint64_t;
WorkloadKey key_of(const Workload& workload);

}  // namespace lockblame::event
