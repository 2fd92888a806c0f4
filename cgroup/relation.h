#pragma once

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// It is unknown where the cgroups cannot tell tenants apart.
event::Relation relation(const Identity& waiter, const Identity& holder);

}  // namespace lockblame::cgroup
