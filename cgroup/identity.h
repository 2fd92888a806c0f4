#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace lockblame::cgroup {

// The inode number of a cgroup v2 directory.
using Id = std::uint64_t;

inline constexpr Id kRootId = 1;

// The workload behind a cgroup. What is unknown is empty.
struct Identity {
  Id id = 0;
  std::string path;
  std::string name;
  std::string role;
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
  std::string owner_kind;
  std::string owner_name;
  std::string unit;
  std::map<std::string, std::string> labels;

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
