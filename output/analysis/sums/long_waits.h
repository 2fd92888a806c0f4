// A stall or a hang is reported in several events. This code joins them into one record.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "output/analysis/sums/period.h"

namespace lockblame::analysis {

// The agent repeats everything that is ongoing within kHeartbeat. If nothing is heard of a wait for
// this long, its last event is taken to be lost.
inline constexpr event::Nanos kLongestSilence = event::kHeartbeat + std::chrono::seconds(15);

// Merges two events of the same long wait. Only some events say why the holder is slow, so such
// details are carried over from `earlier` if `later` lacks them.
event::LongWait join(const event::LongWait& earlier, event::LongWait later);

struct WholeWait {
  event::LongWait wait;
  std::string host;
  event::Time began;  // if the stall covers several waits in succession, the start of the longest
  Period period;      // the whole time in which the stall was going on
};

// Joins the events of each long wait, and passes the result to a receiver. Add all the events of
// one agent process (a "run") in order, and then those of the next.
class LongWaitJoiner {
 public:
  using WaitReceiver = std::function<void(WholeWait&&)>;

  explicit LongWaitJoiner(WaitReceiver receiver) : receiver_(std::move(receiver)) {}

  // Add events of every type, since those that are not long waits show how long the agent kept
  // running.
  void add(const event::Event& event);
  // Passes the waits that have not ended to the receiver. Call this after the last event of each
  // agent process.
  void end_run();

 private:
  WaitReceiver receiver_;
  std::map<std::string, WholeWait> open_;  // by id
  event::Time last_event_;
};

}  // namespace lockblame::analysis
