#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// Finds the cgroup v2 mount below `host_root`, or failing that any cgroup v2 mount that this
// process can see. The result is empty on a host with only cgroup v1, where every task is in
// kRootId.
std::filesystem::path find_mount(const std::filesystem::path& host_root);

// Whether the mount shows only a subtree of the host's cgroups, as in a private cgroup namespace.
bool is_branch(const std::filesystem::path& mount);

// Whether containers may be in the root cgroup of the v2 tree, mixed with the host's processes.
// That happens on a host whose runtimes use cgroup v1.
bool root_is_shared(const std::filesystem::path& mount);

// Returns a message that says why some workloads cannot be named through this mount, and how to fix
// that. It is empty if all can be named.
std::string blind_spot(const std::filesystem::path& mount);

// Gives a cgroup's path as the kernel writes it, such as "/system.slice/backup.service". `path` may
// be given from the tree's root, or in full, as in "/sys/fs/cgroup/system.slice/backup.service".
std::string tree_path(const std::filesystem::path& mount, std::string_view path);

// Whether a path from tree_path() leads above the tree's root. A process in a private cgroup
// namespace sees such paths for cgroups outside that namespace.
inline bool leaves_tree(std::string_view path) {
  return path == "/.." || path.starts_with("/../");
}

// The id of the cgroup at a path, in either form that tree_path() accepts. Throws
// std::invalid_argument if there is no such cgroup. With `may_come_later`, a valid path that does
// not exist yet gives 0 instead.
Id resolve(const std::filesystem::path& mount, std::string_view path, bool may_come_later = false);

}  // namespace lockblame::cgroup
