#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// The host's cgroup2 mount, else any that this process sees. Empty on a host with only cgroup v1,
// where every task is in kRootId.
std::filesystem::path find_mount(const std::filesystem::path& host_root);

// Whether the mount is only a branch of the host's tree, as in a private cgroup namespace.
bool is_branch(const std::filesystem::path& mount);

// Whether a container may sit in the root cgroup, as on a host that still uses cgroup v1.
bool root_is_shared(const std::filesystem::path& mount);

// Why some workloads cannot be named through this mount, with the remedy. Empty if all can.
std::string blind_spot(const std::filesystem::path& mount);

// A cgroup's path as the kernel writes it, given from the tree's root or in full under the mount.
std::string tree_path(const std::filesystem::path& mount, std::string_view path);

// Whether such a path was read in a private cgroup namespace, and leads out of it.
inline bool leaves_tree(std::string_view path) {
  return path == "/.." || path.starts_with("/../");
}

// The id of the cgroup at a path given either way. Throws std::invalid_argument if there is none,
// unless `may_come_later` and the path could be a cgroup's: then it gives 0.
Id resolve(const std::filesystem::path& mount, std::string_view path, bool may_come_later = false);

}  // namespace lockblame::cgroup
