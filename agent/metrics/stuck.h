#pragma once

#include "agent/metrics/counter.h"
#include "output/event/event.h"

namespace lockblame::agent {

// The stalls and hangs that have not ended, as a gauge of their ages.
class Stuck {
 public:
  // Maps the id of each stall or hang to the age of its oldest wait in progress. The events cannot
  // give that age, since one stall can consist of many short waits, one after another.
  using Ages = std::map<std::string, event::Nanos>;

  explicit Stuck(std::size_t max_series) : max_series_(max_series) {}

  // True for the first event of a stall or hang.
  bool note(const event::LongWait& wait);
  void render(std::string& page, const Ages& ages) const;

 private:
  struct StuckLabels {
    std::string waiter;
    std::string what;
    std::string culprit;
  };

  std::size_t max_series_;
  std::map<std::string, StuckLabels> open_;  // by id
};

}  // namespace lockblame::agent
