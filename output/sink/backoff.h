#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace lockblame::sink {

// Gives the pauses between attempts, each twice as long as the last. The longest is kept short, so
// that there is time for one more attempt while the agent flushes its sinks at exit.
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
