// The HTML page divides time into steps of equal length. An agent's reporting window belongs to the
// step in which it ends, which is also the rule for --since and --until. So `report` gives the same
// figures as the page for any range of steps.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "output/event/event.h"

namespace lockblame::view {

using Millis = std::chrono::milliseconds;

// The lengths that a step of the timeline can have, shortest first. Each is a multiple of the one
// before.
const std::vector<Millis>& step_lengths();

// The shortest of step_lengths() that is at least `length`, or else the longest of them.
Millis step_of_at_least(Millis length);

// The number, counted from 1970, of the step that holds a window which ends at `end`.
inline std::int64_t step_number(event::Time end, Millis step) {
  return (end.time_since_epoch() - Millis(1)) / step;
}

// Holds a Cell, which is a sum, for each numbered series of data and each step of the timeline.
// When there are more than `most` cells, it makes the steps longer and merges cells, until they fit
// or the longest step is reached.
template <class Cell>
class StepGrid {
 public:
  using GridPosition = std::pair<std::int64_t, std::int64_t>;  // a series, and a step's number

  StepGrid(std::size_t most, Millis step) : most_(most), step_(step) {}

  void add(std::int64_t series, event::Time end, const Cell& cell) {
    cells_[{series, step_number(end, step_)}] += cell;
    while (cells_.size() > most_ && step_ < step_lengths().back())
      widen(step_of_at_least(step_ + Millis(1)));
  }

  void widen(Millis step) {
    if (step <= step_) return;
    boost::unordered_flat_map<GridPosition, Cell> wider;
    for (const auto& [place, cell] : cells_)
      wider[{place.first, place.second / (step / step_)}] += cell;
    cells_ = std::move(wider);
    step_ = step;
  }

  [[nodiscard]] Millis step() const { return step_; }
  [[nodiscard]] const auto& cells() const { return cells_; }

 private:
  std::size_t most_;
  Millis step_;
  boost::unordered_flat_map<GridPosition, Cell> cells_;
};

}  // namespace lockblame::view
