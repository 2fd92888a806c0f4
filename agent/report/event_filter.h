#pragma once

#include <string>
#include <vector>

#include "agent/options/run_options.h"
#include "cgroup/selector.h"
#include "output/event/event.h"

namespace lockblame::agent {

// What only `report` can choose by.
struct ReportFilters {
  Choice<std::string> holders;
  Choice<std::string> waiters;
  std::vector<std::string> hosts;
  std::vector<std::string> labels;  // of locks and causes, as in a table
  std::vector<std::string> frames;
  std::vector<std::string> relations;
  event::Nanos shortest_stall{};  // zero keeps all, and the greatest keeps none
  event::Nanos shortest_hang{};
};

// The filters of a trace, applied to events that were already written, and those of `report`.
class EventFilter {
 public:
  enum class Verdict {
    kKeep,
    kDrop,
    kCannotTell,  // a folded row lacks what a filter asks about
  };

  // Throws std::invalid_argument for a filter that events cannot answer.
  explicit EventFilter(Filters filters, ReportFilters only = {});

  [[nodiscard]] Verdict judge(const event::Body& body) const;
  [[nodiscard]] bool keeps_host(const std::string& host) const;

 private:
  [[nodiscard]] Verdict judge(const event::Contention& row) const;
  [[nodiscard]] Verdict judge(const event::Stall& stall) const;
  [[nodiscard]] bool keeps_workload(const event::Workload& workload) const;
  [[nodiscard]] bool keeps_waiter(const std::string& name) const;
  [[nodiscard]] bool keeps_task(const event::Party& waiter) const;
  [[nodiscard]] bool keeps_lock(const event::Lock& lock) const;
  [[nodiscard]] bool keeps_holder(const event::Contention& row) const;

  Filters filters_;
  cgroup::Selector selector_;
  ReportFilters only_;
};

}  // namespace lockblame::agent
