#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace lockblame::sink {

// Pauses between attempts, which double. The longest is short enough for one more attempt to fall
// within the flush at exit.
class Backoff {
 public:
  static constexpr std::chrono::milliseconds kShortest{50};
  static constexpr std::chrono::milliseconds kLongest{1500};

  std::chrono::milliseconds next() { return std::exchange(pause_, std::min(pause_ * 2, kLongest)); }
  void reset() { pause_ = kShortest; }

 private:
  std::chrono::milliseconds pause_ = kShortest;
};

}  // namespace lockblame::sink
