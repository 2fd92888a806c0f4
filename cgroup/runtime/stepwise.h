#pragma once

#include <filesystem>
#include <string>

#include "cgroup/descriptor.h"

namespace lockblame::cgroup {

// Opens a path as openat2 does with RESOLVE_IN_ROOT, for use where that call is blocked. It
// resolves each link and each ".." itself and never lets the kernel follow one, so the path cannot
// lead out of `root`.
Descriptor open_step_by_step(int root, const std::filesystem::path& path, int flags,
                             bool follows_links);

// The target of a symbolic link that was opened with O_PATH and O_NOFOLLOW. It is empty for any
// other descriptor.
std::string target_of_link(const Descriptor& link);

}  // namespace lockblame::cgroup
