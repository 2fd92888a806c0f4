#pragma once

#include <map>
#include <set>
#include <vector>

#include "output/analysis/incident_list.h"
#include "output/analysis/sums/keys.h"

namespace lockblame::analysis {

// The sum of a group of incidents. `cells` has the group's value for each key that it is grouped
// by, such as the waiter. A key that is about the holder, such as Key::kHolder, uses the culprit.
struct IncidentSum {
  std::vector<Cell> cells;
  std::uint64_t incidents = 0;
  std::set<std::string> hosts;
  event::Nanos duration{};
  event::Nanos held_up{};  // the part of `duration` in which the waiters were held up
};

// Groups the incidents by `keys`, and puts the sum with the most time held up first. `step` is the
// length of the time buckets for Key::kTime.
std::vector<IncidentSum> sum_incidents(const IncidentList& incidents, const std::vector<Key>& keys,
                                       std::chrono::milliseconds step);

}  // namespace lockblame::analysis
