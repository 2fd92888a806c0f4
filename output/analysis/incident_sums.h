#pragma once

#include <map>
#include <set>
#include <vector>

#include "output/analysis/incident_list.h"
#include "output/analysis/sums/keys.h"

namespace lockblame::analysis {

// The incidents that have the same cells, on any hosts. Their holder is their culprit.
struct IncidentSum {
  std::vector<Cell> cells;
  std::uint64_t incidents = 0;
  std::set<std::string> hosts;
  event::Nanos duration{};
  event::Nanos held_up{};  // the part of `duration` in which the waiters were held up
};

// The most time held up comes first. `step` is that of Key::kTime.
std::vector<IncidentSum> sum_incidents(const IncidentList& incidents, const std::vector<Key>& keys,
                                       std::chrono::milliseconds step);

}  // namespace lockblame::analysis
