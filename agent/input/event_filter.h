#pragma once

#include <string>
#include <vector>

#include "agent/options/run_options.h"
#include "cgroup/selector.h"
#include "output/event/event.h"

namespace lockblame::agent {

// The filters that only `report` has. The probes cannot apply them.
struct ReportFilters {
  Choice<std::string> holders;
  Choice<std::string> waiters;
  std::vector<std::string> hosts;
  std::vector<std::string> labels;  // --on: locks and causes, named as in a report's table
  std::vector<std::string> frames;
  std::vector<std::string> relations;
  event::Nanos shortest_stall{};  // zero keeps every stall, and Nanos::max() keeps none
  event::Nanos shortest_hang{};
};

// Applies a trace's filters, and those that only `report` has, to events that were already written.
class EventFilter {
 public:
  enum class Decision {
    kKeep,
    kDrop,
    kCannotTell,  // the event merges small sums, and lacks the field that is filtered on
  };

  // Throws std::invalid_argument for `--cpu`, since events do not record the CPU.
  explicit EventFilter(Filters filters, ReportFilters only = {});

  // Decides whether to keep a single event. A stall has several events, and the record that is
  // joined from them can be longer, or have more details, than any one. So keeps() on that record
  // may decide otherwise.
  [[nodiscard]] Decision answer(const event::Body& body) const;
  [[nodiscard]] Decision answer(const event::Waiting& waiting) const;
  [[nodiscard]] bool keeps(const event::LongWait& wait) const;
  // `victim` is null for an ordinary incident. Otherwise `incident` is only a side effect of an
  // incident whose waiter is `victim`, such as the culprit's own waiting. It is then kept only if
  // the filters leave `victim` out, so that it is shown in place of the victim's incident.
  [[nodiscard]] bool keeps(const event::Incident& incident, const event::Party* victim) const;
  [[nodiscard]] bool keeps_host(const std::string& host) const;

 private:
  [[nodiscard]] bool keeps_any_of(event::Waiting waiting,
                                  const std::vector<const event::Party*>& holders) const;
  [[nodiscard]] bool names_no_waiter() const {
    return only_.waiters.include.empty() && only_.waiters.exclude.empty();
  }
  [[nodiscard]] bool keeps_party(const event::Party& waiter) const;
  [[nodiscard]] bool keeps_all_but_the_sort(const event::Waiting& waiting) const;
  [[nodiscard]] bool keeps_workload(const event::Workload& workload) const;
  [[nodiscard]] bool keeps_waiter(const std::string& name) const;
  [[nodiscard]] bool keeps_task(const event::Party& waiter) const;
  [[nodiscard]] bool keeps_lock(const event::Lock& lock) const;
  [[nodiscard]] bool keeps_holder(const event::Waiting& row) const;

  Filters filters_;
  cgroup::Selector selector_;
  ReportFilters only_;
};

}  // namespace lockblame::agent
