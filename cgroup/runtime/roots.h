#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cgroup/runtime/folder.h"
#include "cgroup/sources.h"

namespace lockblame::cgroup {

// These open the folders in which a runtime keeps its files, and skip any that do not exist. The
// first is for the host's runtime, and the second for one user's rootless runtime.
std::vector<Folder> open_roots(const Sources& sources, const std::string& runtime);
std::vector<Folder> open_user_roots(const Sources& sources, const std::string& runtime,
                                    std::uint32_t user);

// Whether a folder's name has the form UID.GID. With the option userns-remap, Docker keeps its
// files in such a folder inside its usual one, as in /var/lib/docker/100000.100000.
bool is_remapped_root(const std::string& name);

// The ids of the users in the host's /etc/passwd, except for root.
std::vector<std::uint32_t> listed_users(const Sources& sources);

}  // namespace lockblame::cgroup
