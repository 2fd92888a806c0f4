#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <utility>

namespace lockblame::sink {

// Pauses between attempts to reach a server that many agents share. They double, and are partly
// random, so that a fleet's agents do not all retry at the same moment.
class RetryPauses {
 public:
  using Millis = std::chrono::milliseconds;

  // `asked` is how long the server has asked us to wait, if it has.
  Millis next(std::chrono::seconds asked = {}) {
    const Millis most = std::exchange(pause_, std::min(2 * pause_, kLongest));
    const Millis own(std::uniform_int_distribution(most.count() / 2, most.count())(dice_));
    return std::max<Millis>(own, std::min(asked, kLongestAsked));
  }

  void reset() { pause_ = kFirst; }

 private:
  static constexpr Millis kFirst{500};
  static constexpr Millis kLongest{30'000};
  static constexpr std::chrono::seconds kLongestAsked{3600};

  Millis pause_ = kFirst;
  std::minstd_rand dice_{std::random_device()()};
};

}  // namespace lockblame::sink
