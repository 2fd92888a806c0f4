#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

struct Sighting {
  Id id = 0;
  std::string path;
};

// Lists the cgroup at `mount` and every cgroup below it. Empty if the mount cannot be read.
std::vector<Sighting> scan(const std::filesystem::path& mount);

// Gives the id of the cgroup at `path`, which is relative to `mount`.
std::optional<Id> id_at(const std::filesystem::path& mount, std::string_view path);

// This is for a mount that shows only a subtree of the host's cgroups. `seen.path` starts at the
// host's root, as the kernel reports it, and this gives the same cgroup's path relative to `mount`.
// The result is empty if the cgroup is outside that subtree.
std::optional<std::string> path_in_branch(const std::filesystem::path& mount, const Sighting& seen);

}  // namespace lockblame::cgroup
