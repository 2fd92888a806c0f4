#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/input/chosen_findings.h"
#include "agent/input/unmatched_filters.h"
#include "agent/report/report_options.h"
#include "output/analysis/sums/summary.h"
#include "output/view/page/page.h"
#include "output/view/report/stall_list.h"

namespace lockblame::agent {

// Takes the events for a report one by one. It keeps only their sums, and the incidents and stalls
// that it finds in them.
class Collector {
 public:
  // `filters` are the filters still to be applied. For a live trace they are empty, since the trace
  // has applied them.
  Collector(const ReportOptions& options, const Filters& filters, analysis::Period period);

  // Add all the events of one agent process in order, and then those of the next.
  void add(const std::shared_ptr<const event::Event>& event);

  // Call this after the last event. `repeats` is the number of duplicate events that were dropped.
  void finish(std::uint64_t repeats);

  [[nodiscard]] const analysis::Summary& summary() const { return summary_; }
  [[nodiscard]] const analysis::IncidentList& incidents() const { return incidents_; }
  std::vector<view::StallLine> take_stalls() { return std::move(stalls_); }
  view::Page& page() { return page_.value(); }

  // The waiting that was left out because a filter could not be applied to it. The agent had merged
  // ("folded") those small sums of waits, which dropped their lock and holder. Some of that time
  // may really match the filter.
  [[nodiscard]] event::Nanos undecided() const { return undecided_; }

 private:
  ChosenFindings::Receivers receivers_for(const ReportOptions& options);
  void count(const event::Event& event);

  EventFilter filter_;
  UnmatchedFilters unmatched_;
  analysis::Period period_;
  std::size_t depth_;
  analysis::Summary summary_;
  analysis::IncidentList incidents_;
  std::vector<view::StallLine> stalls_;
  std::optional<view::Page> page_;
  ChosenFindings findings_;
  event::Nanos undecided_{};
};

}  // namespace lockblame::agent
