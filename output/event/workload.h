// The names of a workload. The library `cgroup` fills them in, so this header stands alone.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace lockblame::event {

// What is unknown is empty.
struct Workload {
  std::string name;
  std::string role;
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
  std::vector<std::string> cgroup_ancestors;  // a waiter's, without the root
  std::string owner_kind;
  std::string owner_name;

  bool operator==(const Workload&) const = default;
};

}  // namespace lockblame::event
