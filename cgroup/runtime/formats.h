// One parser for each runtime's file. Each keeps only the keys that it knows, because the rest of
// the file can hold secrets, such as the container's environment.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cgroup/runtime/owner.h"

namespace lockblame::cgroup {

struct RuntimeNames {
  std::string runtime;
  std::string container;
  std::string image;
  std::string k8s_namespace;
  std::string pod;
  std::string pod_uid;
  std::string k8s_container;
  bool sandbox = false;
  std::string cgroup;  // the cgroup path that the container's OCI configuration asks for
  std::map<std::string, std::string> labels;
  // The id of the pod's sandbox (its pause container). Only the sandbox carries the pod's labels.
  std::string sandbox_id;
  OwnerMarks owner_marks;
};

using NamesById = std::map<std::string, RuntimeNames, std::less<>>;

// The keys of the container labels that the user asked for with --label. Others are not kept.
using LabelKeys = std::span<const std::string>;

// Parses config.v2.json, the file that Docker keeps for each container.
std::optional<RuntimeNames> parse_docker(std::string_view json, LabelKeys labels);

// Podman's containers.json lists all containers with their names. The config.json of one container
// has its cgroup and labels, but no name.
NamesById parse_podman_list(std::string_view json);
std::optional<RuntimeNames> parse_podman_spec(std::string_view json, LabelKeys labels);

// These two parse the config.json in a container's OCI bundle.
std::optional<RuntimeNames> parse_containerd(std::string_view json, LabelKeys labels);
std::optional<RuntimeNames> parse_crio(std::string_view json, LabelKeys labels);

// These read names out of the file names in the kubelet's log folders. The first result is keyed by
// container id, which may be cut short, and the second by pod uid.
NamesById parse_container_logs(const std::vector<std::string>& files);
NamesById parse_pod_logs(const std::vector<std::string>& files);

inline constexpr std::size_t kMaxValueBytes = 512;

inline std::string_view clipped(std::string_view value) {
  return value.substr(0, kMaxValueBytes);
}

inline void keep_label(RuntimeNames& names, LabelKeys labels, const std::string& key,
                       std::string_view value) {
  if (std::ranges::find(labels, key) != labels.end()) names.labels[key] = clipped(value);
}

// If `key` is one of the labels in which Kubernetes names a container, its pod or the pod's owner,
// stores the value in `names`. Any other label is ignored.
void read_kubelet_label(RuntimeNames& names, std::string_view key, std::string_view value);

}  // namespace lockblame::cgroup
