#pragma once

#include <list>
#include <set>

#include "agent/input/event_filter.h"
#include "output/analysis/sums/runs.h"

namespace lockblame::agent {

// Finds the filters that fit no name in any event, so that a mistyped one does not go unnoticed.
class UnmatchedFilters {
 public:
  UnmatchedFilters(const Filters& filters, const ReportFilters& only);

  void add(const event::Event& event);
  // Records the unmatched filters in `runs`, if there are any, with suggested corrections.
  void note_in(analysis::Runs& runs) const;

 private:
  struct PendingFilter {
    std::string option;  // as typed
    EventFilter alone;
    bool is_host = false;
  };

  void try_on(const event::Waiting& row);
  void add_names(const event::Waiting& row);

  ReportFilters only_;
  std::list<PendingFilter> unmatched_;
  std::set<std::string> known_;  // filters that would match, such as "--container web"
  std::set<std::string> seen_;   // the workloads and locks that have been tried already
};

}  // namespace lockblame::agent
