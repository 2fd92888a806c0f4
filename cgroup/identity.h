#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace lockblame::cgroup {

// The inode number of a cgroup v2 directory.
using Id = std::uint64_t;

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
  std::string unit;
  std::map<std::string, std::string> labels;

  bool operator==(const Identity&) const = default;
};

}  // namespace lockblame::cgroup
