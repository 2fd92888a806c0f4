#pragma once

#include "agent/input/event_filter.h"
#include "output/analysis/run_incidents.h"
#include "output/analysis/sums/long_waits.h"

namespace lockblame::agent {

// The incidents and the whole stalls of some events, as far as they overlap a period and pass the
// filters. They are found in all the events first and chosen afterwards, so that neither a period
// nor a filter can cut one short or change who is named.
class ChosenFindings {
 public:
  // What has no receiver is not looked for.
  struct Receivers {
    std::function<void(const std::string& host, event::Incident&&)> incident;
    std::function<void(const analysis::WholeWait&)> long_wait;
    std::function<void()> passed_over;  // optional: called for each that the filters leave out
    // Optional. It gets waiting that was only the other side of this victim's incident, and that
    // would have been chosen as an incident if the filters had left that victim out.
    std::function<void(const std::string& host, event::Incident&&, const event::Party& victim)>
        other_side;
  };

  ChosenFindings(const EventFilter& filter, analysis::Period period, Receivers receivers);
  ChosenFindings(const ChosenFindings&) = delete;
  ChosenFindings& operator=(const ChosenFindings&) = delete;

  // One run after another, each in order.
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
