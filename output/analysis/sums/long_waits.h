// A stall or a hang has several events. This makes one of them.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "output/analysis/sums/period.h"

namespace lockblame::analysis {

// Whatever goes on is repeated within a heartbeat. After this much silence its end has been lost.
inline constexpr event::Nanos kLongestSilence = event::kHeartbeat + std::chrono::seconds(15);

// Only some events of a long wait tell why its holder is slow, so that is carried over to the next.
event::LongWait join(const event::LongWait& earlier, event::LongWait later);

struct WholeWait {
  event::LongWait wait;
  std::string host;
  event::Time began;  // of its longest wait, if it stands for several
  Period period;      // in which it was going on
};

// Takes the events of one run after another, each run's in order.
class LongWaitJoiner {
 public:
  using Receiver = std::function<void(WholeWait&&)>;

  explicit LongWaitJoiner(Receiver receiver) : receiver_(std::move(receiver)) {}

  // Give it every event, since the others show how long the run went on.
  void add(const event::Event& event);
  // Hands on the waits whose end has not come. Call it at the end of each run.
  void end_run();

 private:
  Receiver receiver_;
  std::map<std::string, WholeWait> open_;  // by id
  event::Time last_event_;
};

}  // namespace lockblame::analysis
