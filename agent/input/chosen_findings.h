#pragma once

#include "agent/input/event_filter.h"
#include "output/analysis/run_incidents.h"
#include "output/analysis/sums/long_waits.h"

namespace lockblame::agent {

// Finds the incidents and stalls in a stream of events, joining each one's events into one record,
// and passes on those that overlap a period and pass the filters. The search uses all the events,
// and the period and filters apply only to its results. That way they cannot shorten an incident or
// change who is blamed.
class ChosenFindings {
 public:
  // If `incident` or `long_wait` is left empty, that kind of finding is not searched for.
  struct Receivers {
    std::function<void(const std::string& host, event::Incident&&)> incident;
    std::function<void(const analysis::WholeWait&)> long_wait;
    // Optional. Called for each incident or stall that the filters leave out.
    std::function<void()> passed_over;
    // Optional. Some waiting is not listed as an incident because it is only a side effect (the
    // "other side") of the incident of another workload, `victim`. An example is the culprit's own
    // waiting. It would be listed if the filters hid `victim`, and this function receives it so
    // that the HTML page, whose reader can change the filters, can do that.
    std::function<void(const std::string& host, event::Incident&&, const event::Party& victim)>
        other_side;
  };

  ChosenFindings(const EventFilter& filter, analysis::Period period, Receivers receivers);
  ChosenFindings(const ChosenFindings&) = delete;
  ChosenFindings& operator=(const ChosenFindings&) = delete;

  // Add all the events of one agent process in order, and then those of the next.
  void add(const std::shared_ptr<const event::Event>& event);
  void finish();

 private:
  void choose(event::Incident&& incident, const event::Party* victim) const;
  void choose(const analysis::WholeWait& whole) const;

  const EventFilter& filter_;
  analysis::Period period_;
  Receivers receivers_;
  std::optional<event::RunKey> run_;
  std::string host_;
  std::optional<analysis::RunIncidents> incidents_;
  analysis::LongWaitJoiner joiner_{[this](analysis::WholeWait&& whole) { choose(whole); }};
};

}  // namespace lockblame::agent
