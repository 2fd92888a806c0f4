#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cgroup/runtime/folder.h"
#include "cgroup/sources.h"

namespace lockblame::cgroup {

// The data roots that exist of the host's runtime, and of a user's rootless one.
std::vector<Folder> open_roots(const Sources& sources, const std::string& runtime);
std::vector<Folder> open_user_roots(const Sources& sources, const std::string& runtime,
                                    std::uint32_t user);

// Under userns-remap, Docker's root is a folder named UID.GID inside the usual one.
bool is_remapped_root(const std::string& name);

// Those of the host's /etc/passwd, but for root.
std::vector<std::uint32_t> listed_users(const Sources& sources);

}  // namespace lockblame::cgroup
