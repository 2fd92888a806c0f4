#include "output/view/page/steps.h"

#include <algorithm>

namespace lockblame::view {

const std::vector<Millis>& step_lengths() {
  static const std::vector<Millis> kLengths = [] {
    using namespace std::chrono_literals;
    std::vector<Millis> lengths{100ms, 500ms, 1s, 5s, 10s, 30s, 1min, 5min, 10min, 30min, 1h, 3h};
    while (lengths.back() < std::chrono::years(300)) lengths.push_back(2 * lengths.back());
    return lengths;
  }();
  return kLengths;
}

Millis step_of_at_least(Millis length) {
  return *std::lower_bound(step_lengths().begin(), step_lengths().end() - 1, length);
}

}  // namespace lockblame::view
