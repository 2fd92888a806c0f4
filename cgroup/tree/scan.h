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

// Every cgroup below the mount, and the mount's own. Empty if it cannot be read.
std::vector<Sighting> scan(const std::filesystem::path& mount);

// The id of the cgroup at this path from the mount.
std::optional<Id> id_at(const std::filesystem::path& mount, std::string_view path);

// Translates a path for a mount that shows only a branch of the cgroup tree. The kernel reports
// paths from the host's root, and this gives the path of `seen` from the mount. The result is empty
// if the cgroup is outside that branch.
std::optional<std::string> path_in_branch(const std::filesystem::path& mount, const Sighting& seen);

}  // namespace lockblame::cgroup
