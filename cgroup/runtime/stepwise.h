#pragma once

#include <filesystem>
#include <string>

#include "cgroup/descriptor.h"

namespace lockblame::cgroup {

// What openat2 does with RESOLVE_IN_ROOT, for where that call is blocked. The kernel is never left
// to follow a link or a "..", so nothing leads out of `root`.
Descriptor open_step_by_step(int root, const std::filesystem::path& path, int flags,
                             bool follows_links);

// Of a link that was opened with O_PATH and O_NOFOLLOW. Empty for anything else.
std::string target_of_link(const Descriptor& link);

}  // namespace lockblame::cgroup
