#pragma once

#include <string>
#include <vector>

#include "agent/options/run_options.h"
#include "cgroup/selector.h"
#include "output/event/event.h"

namespace lockblame::agent {

// The filters of a trace, applied to events that were already written, and those of `report`.
class EventFilter {
 public:
  enum class Verdict {
    kKeep,
    kDrop,
    kCannotTell,  // a folded row lacks what a filter asks about
  };

  // Throws std::invalid_argument for a filter that events cannot answer.
  EventFilter(Filters filters, std::vector<std::string> holders, std::vector<std::string> frames);

  [[nodiscard]] Verdict judge(const event::Body& body) const;

 private:
  [[nodiscard]] Verdict judge(const event::Contention& row) const;
  [[nodiscard]] bool keeps_workload(const event::Workload& workload) const;
  [[nodiscard]] bool keeps_task(const event::Party& waiter) const;
  [[nodiscard]] bool keeps_lock(const event::Lock& lock) const;
  [[nodiscard]] bool keeps_holder(const event::Contention& row) const;

  Filters filters_;
  cgroup::Selector selector_;
  std::vector<std::string> holders_;
  std::vector<std::string> frames_;
};

}  // namespace lockblame::agent
