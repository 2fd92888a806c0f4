// Matches names against the globs that the user typed. Live traces and saved events share this
// code, so that a filter selects the same in both.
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
