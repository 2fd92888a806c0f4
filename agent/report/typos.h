#pragma once

#include <list>
#include <set>

#include "agent/report/event_filter.h"
#include "output/view/summary/runs.h"

namespace lockblame::agent {

// Finds the filters that fit no name in any event, so that a slip does not read as health.
class Typos {
 public:
  Typos(const Filters& filters, const ReportFilters& only);

  void add(const event::Event& event);
  // Tells of them, if there are any.
  void note_in(view::Runs& runs) const;

 private:
  struct Unmatched {
    std::string option;  // as typed
    EventFilter alone;
    bool is_host = false;
  };

  void try_on(const event::Contention& row);
  void add_names(const event::Contention& row);

  ReportFilters only_;
  std::list<Unmatched> unmatched_;
  std::set<std::string> known_;  // options that would match
  std::set<std::string> seen_;   // workloads and locks
};

}  // namespace lockblame::agent
