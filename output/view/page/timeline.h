#pragma once

#include <chrono>
#include <cstdint>
#include <map>

#include "output/view/summary/runs.h"
#include "output/view/summary/tally.h"

namespace lockblame::view {

// Each row's waiting over time, in steps that grow so that there are never more than kMostSteps.
class Timeline {
 public:
  static constexpr std::int64_t kMostSteps = 240;

  // From the number of a step, counted from 1970, to the waiting in it.
  using Series = std::map<std::int64_t, event::Nanos>;

  // Spreads `wait` evenly over `window`, to the nanosecond.
  void add(const Row& row, const Period& window, event::Nanos wait);

  [[nodiscard]] std::chrono::milliseconds step() const { return step_; }
  [[nodiscard]] const Series& of(const Row& row) const { return series_.at(&row); }

 private:
  void make_room(const Period& window);

  std::chrono::milliseconds step_{100};
  Period period_{event::Time::max(), event::Time::min()};
  std::map<const Row*, Series> series_;
};

}  // namespace lockblame::view
