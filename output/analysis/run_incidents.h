#pragma once

#include <functional>
#include <map>
#include <vector>

#include "output/analysis/judge/judge.h"

namespace lockblame::analysis {

// Collects the incidents in the events of one agent process, each in its last state. The agent's
// own `incident` events are preferred, because the agent saw all the waits, and its output may have
// fewer. A Judge also goes through the events to find any other incidents, for example if they come
// from a release that sent no `incident` events.
class RunIncidents {
 public:
  // `victim` is null for a real incident. Otherwise this waiting was only a side effect of another
  // incident, whose waiter is `victim`. See judge/other_side.h.
  using IncidentReceiver = std::function<void(event::Incident&&, const event::Party* victim)>;

  explicit RunIncidents(IncidentReceiver receiver);
  RunIncidents(const RunIncidents&) = delete;
  RunIncidents& operator=(const RunIncidents&) = delete;

  // Add the events in the order of their steady times, as for Judge::add().
  void add(const std::shared_ptr<const event::Event>& event);

  // Both of these pass the incidents that have not ended to the receiver. Call one of them, once.
  // Use finish() when the events have ended, and look_at() when the agent is still running. `now`
  // is that agent's steady time.
  void finish();
  void look_at(Nanos now);

 private:
  struct Recorded {
    event::Incident incident;
    Nanos last_heard{};
    bool is_handed_on = false;
  };

  void take_judged(event::Incident&& incident);
  void hand_on_recorded();

  IncidentReceiver receiver_;
  Judge judge_;
  // The agent's own incidents by id: those that are ongoing, and those that ended lately.
  std::map<std::string, Recorded> recorded_;
  bool has_recorded_ = false;
  bool has_rows_ = false;
  Moment latest_;
};

}  // namespace lockblame::analysis
