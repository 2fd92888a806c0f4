// How typed names match, the same in a live trace as on saved events.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "cgroup/selector.h"

namespace lockblame::agent {

using cgroup::fits;

inline bool fits_lock(const std::vector<std::string>& globs, const std::string& name,
                      const std::string& slab) {
  return std::ranges::any_of(globs,
                             [&](auto& glob) { return fits(glob, name) || fits(glob, slab); });
}

}  // namespace lockblame::agent
