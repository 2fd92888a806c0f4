#pragma once

#include <string_view>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// "self", "pod" or "neighbour"; "unknown" where the cgroups cannot tell tenants apart.
std::string_view relation(const Identity& waiter, const Identity& holder);

}  // namespace lockblame::cgroup
