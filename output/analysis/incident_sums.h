#pragma once

#include <map>
#include <set>
#include <vector>

#include "output/analysis/incident_list.h"
#include "output/analysis/sums/keys.h"

namespace lockblame::analysis {

// The sum of the incidents that have the same value for each key. For the holder's keys, an
// incident's culprit counts as its holder.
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
