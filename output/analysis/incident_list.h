#pragma once

#include <functional>
#include <string>

#include "output/event/packed.h"
#include "output/scratch/database.h"

namespace lockblame::analysis {

struct HostIncident {
  std::string host;
  event::Incident incident;
  // This is empty for an incident. Otherwise the waiting was only the other side of an incident of
  // the workload with this name, and is shown in its place once that workload is filtered out.
  std::string victim;
};

// The wall time that the waiter lost.
event::Nanos time_held_up(const event::Incident& incident);

// Larger is worse. A deadlock is worst. The rest go by the wall time that was lost, times the
// share, since a full stop is worse than a long slowdown. The other side of another incident counts
// for a tenth, as does the root cgroup or a kernel thread.
std::int64_t severity_of(const event::Incident& incident);

// Any number of incidents, from any hosts. They lie in a scratch database, and not in memory.
class IncidentList {
 public:
  using Taker = std::function<void(const HostIncident&)>;

  // It takes the place of one with the same host and id.
  void add(const std::string& host, event::Incident incident, const std::string& victim = "");

  // This and for_each() leave out whatever was added with a victim.
  [[nodiscard]] std::uint64_t size() const;
  // The `most` worst, worst first. With a `most` of 0 it gives them all.
  void for_each(std::size_t most, const Taker& take) const { visit(most, false, take); }
  void for_each_with_other_sides(std::size_t most, const Taker& take) const {
    visit(most, true, take);
  }

 private:
  void visit(std::size_t most, bool with_other_sides, const Taker& take) const;

  scratch::Database database_{R"(
      CREATE TABLE incidents (host, id, severity, began, waiter, details, figures, victim);
      CREATE UNIQUE INDEX by_id ON incidents (host, id))"};
  scratch::Statement add_ =
      database_.prepare("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
  event::Packed packed_;
};

}  // namespace lockblame::analysis
