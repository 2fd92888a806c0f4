#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/report/event_filter.h"
#include "agent/report/report_options.h"
#include "agent/report/typos.h"
#include "output/view/page/page.h"
#include "output/view/summary/summary.h"

namespace lockblame::agent {

// Takes the events of a report one by one, and keeps only their sums.
class Collector {
 public:
  // `filters` are those that no probe has applied already.
  Collector(const ReportOptions& options, const Filters& filters, view::Period period);

  // Cuts the stacks of `event` to the depth that was asked for.
  void add(event::Event& event);

  // Call it once all have been added.
  void finish(std::uint64_t repeats);

  [[nodiscard]] const view::Summary& summary() const { return summary_; }
  view::Page& page() { return page_.value(); }

  // Waiting in folded rows that was left out though some of it may match.
  [[nodiscard]] event::Nanos undecided() const { return undecided_; }

 private:
  EventFilter filter_;
  Typos typos_;
  view::Period period_;
  std::size_t depth_;
  view::Summary summary_;
  std::optional<view::Page> page_;
  event::Nanos undecided_{};
};

}  // namespace lockblame::agent
