#pragma once

#include <functional>
#include <string>

#include "output/event/packed.h"
#include "output/scratch/database.h"

namespace lockblame::analysis {

struct HostIncident {
  std::string host;
  event::Incident incident;
  // Empty for a real incident. Otherwise this waiting was only a side effect of another incident,
  // as when a culprit also waits for the lock that it hogs. `victim` then names the other
  // incident's waiter, and this entry is shown only when a filter hides that waiter.
  std::string victim;
};

// The wall time that the waiter lost.
event::Nanos time_held_up(const event::Incident& incident);

// A score for ranking incidents, in which larger is worse. Deadlocks rank highest. The score is the
// wall time lost, multiplied by the fraction of the incident in which the waiter was held up,
// because a full stop is worse than a long slowdown. It is divided by ten if the incident is only a
// side effect of another, or if the waiter is the root cgroup or a kernel thread.
std::int64_t severity_of(const event::Incident& incident);

// Holds any number of incidents, from any hosts. They are kept in a temporary SQLite database to
// save memory.
class IncidentList {
 public:
  using Visitor = std::function<void(const HostIncident&)>;

  // Adds an incident, and replaces any earlier one with the same host and id.
  void add(const std::string& host, event::Incident incident, const std::string& victim = "");

  // size() and for_each() leave out the entries that were added with a `victim`, since those are
  // only side effects of other incidents.
  [[nodiscard]] std::uint64_t size() const;
  // Calls `take` for up to `most` incidents, worst first. If `most` is 0, there is no limit.
  void for_each(std::size_t most, const Visitor& take) const { visit(most, false, take); }
  void for_each_with_other_sides(std::size_t most, const Visitor& take) const {
    visit(most, true, take);
  }

 private:
  void visit(std::size_t most, bool with_other_sides, const Visitor& take) const;

  scratch::Database database_{R"(
      CREATE TABLE incidents (host, id, severity, began, waiter, details, figures, victim);
      CREATE UNIQUE INDEX by_id ON incidents (host, id))"};
  scratch::Statement add_ =
      database_.prepare("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  event::Packed packed_;
};

}  // namespace lockblame::analysis
