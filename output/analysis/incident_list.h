#pragma once

#include <functional>
#include <string>

#include "output/event/packed.h"
#include "output/scratch/database.h"

namespace lockblame::analysis {

struct HostIncident {
  std::string host;
  event::Incident incident;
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
  // It takes the place of one with the same host and id.
  void add(const std::string& host, event::Incident incident);

  [[nodiscard]] std::uint64_t size() const;
  // The `most` worst, worst first. With a `most` of 0 it gives them all.
  void for_each(std::size_t most, const std::function<void(const HostIncident&)>& take) const;

 private:
  scratch::Database database_{R"(
      CREATE TABLE incidents (host, id, severity, began, waiter, details, figures);
      CREATE UNIQUE INDEX by_id ON incidents (host, id))"};
  scratch::Statement add_ =
      database_.prepare("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?)");
  event::Packed packed_;
};

}  // namespace lockblame::analysis
