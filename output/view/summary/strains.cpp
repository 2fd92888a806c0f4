#include "output/view/summary/strains.h"

#include <algorithm>

namespace lockblame::view {
namespace {

void add_up(event::Nanos& sum, event::Nanos more) {
  sum += std::min(more, event::Nanos::max() / 4 - sum);
}

}  // namespace

void Strain::add(event::Time end, const event::Contention& row) {
  constexpr std::size_t kMostWindows = 64;
  auto window = std::ranges::lower_bound(heaviest_, end, {}, &Window::end);
  if (window == heaviest_.end() || window->end != end) {
    if (heaviest_.size() > kMostWindows) {
      heaviest_.erase(
          std::ranges::min_element(heaviest_, {}, [](auto& each) { return each.stretch.waiting; }));
    }
    window =
        heaviest_.insert(std::ranges::lower_bound(heaviest_, end, {}, &Window::end), {end, {end}});
  }
  Stretch& stretch = window->stretch;
  stretch.start =
      std::min(stretch.start, end - std::chrono::floor<event::Time::duration>(row.interval));
  stretch.waiting += row.wait.total / std::max<std::int64_t>(row.interval / kStretch, 1);
}

Strain::Stretch Strain::worst() const {
  Stretch worst;
  for (auto first = heaviest_.begin(); first != heaviest_.end(); ++first) {
    Stretch sum = first->stretch;
    for (auto next = first + 1; next != heaviest_.end() && next->end <= sum.start + kStretch;
         ++next)
      sum.waiting += next->stretch.waiting;
    if (sum.waiting > worst.waiting) worst = sum;
  }
  return worst;
}

void Strain::add(const event::Pressure& more) {
  using event::Pressure;
  if (!pressure) pressure = std::make_unique<Pressure>();
  Pressure& sum = *pressure;
  add_up(sum.lock, more.lock);
  add_up(sum.blocking, more.blocking);
  if (more.cpu) add_up(sum.interval, more.interval);
  for (const auto figure :
       {&Pressure::cpu, &Pressure::io, &Pressure::memory, &Pressure::throttled}) {
    if (!(more.*figure)) continue;
    if (!(sum.*figure)) (sum.*figure).emplace();
    add_up(*(sum.*figure), *(more.*figure));
  }
}

}  // namespace lockblame::view
