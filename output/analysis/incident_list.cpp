#include "output/analysis/incident_list.h"

#include "output/analysis/judge/thresholds.h"

namespace lockblame::analysis {

Nanos time_held_up(const event::Incident& incident) {
  return scaled(std::min(incident.duration, kLongestTime), incident.share);
}

std::int64_t severity_of(const event::Incident& incident) {
  const event::Party& waiter = incident.waiter;
  const bool is_minor =
      incident.is_side_effect || !waiter.is_workload() || waiter.workload.is_root_cgroup();
  const Nanos lost = scaled(time_held_up(incident), incident.share);
  return (lost / (is_minor ? 10 : 1) + (incident.deadlock ? 2 * kLongestTime : Nanos{})).count();
}

void IncidentList::add(const std::string& host, event::Incident incident,
                       const std::string& victim) {
  const event::Body body = std::move(incident);
  const auto& it = std::get<event::Incident>(body);
  pack(body, packed_);
  add_.run(host, it.id, severity_of(it), it.began.time_since_epoch().count(),
           it.waiter.workload.name, packed_.details, packed_.figures, victim);
}

std::uint64_t IncidentList::size() const {
  scratch::Statement count =
      database_.prepare("SELECT count(*) FROM incidents WHERE length(victim) = 0");
  count.next();
  return count.number(0);
}

void IncidentList::visit(std::size_t most, bool with_other_sides, const Visitor& take) const {
  scratch::Statement worst = database_.prepare(R"(
      SELECT host, details, figures, victim FROM incidents WHERE ? OR length(victim) = 0
      ORDER BY severity DESC, host, waiter, began, id LIMIT ?)");
  worst.start(std::int64_t{with_other_sides}, most == 0 ? -1 : static_cast<std::int64_t>(most));
  for (event::Body body; worst.next();) {
    unpack(worst.text(1), worst.text(2), body);
    take({std::string(worst.text(0)), std::get<event::Incident>(std::move(body)),
          std::string(worst.text(3))});
  }
}

}  // namespace lockblame::analysis
