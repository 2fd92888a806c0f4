#pragma once

#include <functional>
#include <map>
#include <vector>

#include "output/analysis/judge/judge.h"

namespace lockblame::analysis {

// The incidents in the events of one run, each in its last state. Where the agent has sent an
// `incident` event, that stands, since the agent saw every row. The judge finds the others, as in
// the events of an earlier release.
class RunIncidents {
 public:
  // `victim` is null for an incident. Otherwise this waiting was the other side of that victim's.
  using Receiver = std::function<void(event::Incident&&, const event::Party* victim)>;

  explicit RunIncidents(Receiver receiver);
  RunIncidents(const RunIncidents&) = delete;
  RunIncidents& operator=(const RunIncidents&) = delete;

  // As Judge::add().
  void add(const std::shared_ptr<const event::Event>& event);

  // Hands on the incidents that have not ended. Call one of these two, once. The second is for an
  // agent that is still running, and is told its steady time.
  void finish();
  void look_at(Nanos now);

 private:
  struct Recorded {
    event::Incident incident;
    Nanos last_heard{};
    bool is_handed_on = false;
  };

  void take_judged(event::Incident&& incident, bool is_last);
  void hand_on_recorded();

  Receiver receiver_;
  Judge judge_;
  std::map<std::string, Recorded> recorded_;  // by id: the ongoing, and those that ended lately
  bool has_recorded_ = false;
  bool has_rows_ = false;
  bool is_finishing_ = false;
  Moment latest_;
};

}  // namespace lockblame::analysis
