#pragma once

#include "agent/input/event_filter.h"
#include "output/analysis/run_incidents.h"
#include "output/analysis/sums/long_waits.h"

namespace lockblame::agent {

// Finds the incidents and whole stalls in a stream of events, and passes on those that overlap a
// period and pass the filters. The search uses all the events, and the period and filters apply
// only to its results. That way they cannot shorten an incident or change who is blamed.
class ChosenFindings {
 public:
  // If `incident` or `long_wait` is left empty, that kind of finding is not searched for.
  struct Receivers {
    std::function<void(const std::string& host, event::Incident&&)> incident;
    std::function<void(const analysis::WholeWait&)> long_wait;
    // Optional. Called for each incident or stall that the filters leave out.
    std::function<void()> passed_over;
    // Optional. Some waiting is not listed as an incident because it is only the "other side" of
    // another workload's incident, such as the culprit's own waiting. This function receives such
    // waiting if it would have been listed had the filters left out that other workload, `victim`.
    std::function<void(const std::string& host, event::Incident&&, const event::Party& victim)>
        other_side;
  };

  ChosenFindings(const EventFilter& filter, analysis::Period period, Receivers receivers);
  ChosenFindings(const ChosenFindings&) = delete;
  ChosenFindings& operator=(const ChosenFindings&) = delete;

  // Events must come grouped by run, and in order within each run.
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
