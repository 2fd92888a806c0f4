#include "output/view/page/timeline.h"

#include <algorithm>
#include <utility>

namespace lockblame::view {

void Timeline::add(const Row& row, const Period& window, event::Nanos wait) {
  make_room(window);
  Series& series = series_[&row];
  const auto end = window.to.time_since_epoch();
  auto at = window.from.time_since_epoch();
  for (auto next = (at / step_ + 1) * step_; next < end; at = std::exchange(next, next + step_)) {
    const event::Nanos part = wait / (end - at).count() * (next - at).count();
    series[at / step_] += part;
    wait -= part;
  }
  series[at / step_] += wait;
}

void Timeline::make_room(const Period& window) {
  period_ = {std::min(period_.from, window.from), std::max(period_.to, window.to)};
  while ((period_.to - period_.from) / step_ >= kMostSteps - 1) {
    step_ *= 2;
    for (auto& [row, series] : series_) {
      Series wider;
      for (const auto& [number, wait] : series) wider[number / 2] += wait;
      series = std::move(wider);
    }
  }
}

}  // namespace lockblame::view
