#include "output/analysis/incident_sums.h"

#include "output/analysis/judge/thresholds.h"

namespace lockblame::analysis {

std::vector<IncidentSum> sum_incidents(const IncidentList& incidents, const std::vector<Key>& keys,
                                       std::chrono::milliseconds step) {
  std::map<std::vector<Cell>, IncidentSum> by_cells;
  incidents.for_each(0, [&](const HostIncident& each) {
    const event::Incident& incident = each.incident;
    const Origin origin{each.host, incident.began - incident.began.time_since_epoch() % step};
    const event::Waiting waiting = waiting_of(incident);
    std::vector<Cell> cells;
    cells.reserve(keys.size());
    for (const Key key : keys) cells.push_back(cell(key, waiting, origin));
    IncidentSum& sum = by_cells[cells];
    sum.cells = std::move(cells);
    ++sum.incidents;
    sum.hosts.insert(each.host);
    add_time(sum.duration, incident.duration);
    add_time(sum.held_up, time_held_up(incident));
  });
  std::vector<IncidentSum> sums;
  sums.reserve(by_cells.size());
  for (auto& [cells, sum] : by_cells) sums.push_back(std::move(sum));
  std::ranges::stable_sort(sums, std::greater(), &IncidentSum::held_up);
  return sums;
}

}  // namespace lockblame::analysis
