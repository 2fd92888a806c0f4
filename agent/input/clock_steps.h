#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// Finds where the wall clock was stepped in one agent's events, if they have no `uptime_ns`, as in
// release 0.1. An agent sends a status event at least once a minute. Suppose that two statuses are
// further apart than that, that the sequence numbers show no missing event, and that a single gap
// between events explains the excess. Then that gap is a step forward. A single jump back in time
// between two statuses is a step too.
class ClockSteps {
 public:
  using Millis = event::Time::duration;

  struct Mark {
    std::uint64_t seq = 0;
    Millis time{};
    Millis window{};  // the length of the event's reporting window, or zero
    bool is_status = false;
    bool is_heartbeat = false;  // a status that was sent only because a minute had passed
  };

  struct ClockStep {
    std::uint64_t seq;  // of the first event after the step
    Millis total;       // the sum of this step and all earlier steps
  };

  // Events must be added in the order of their sequence numbers.
  void add(const Mark& mark);

  // Returns the steps. Returns none if time goes backwards anywhere in a way that a step does not
  // explain.
  std::vector<ClockStep> finish();

 private:
  // A gap between the times of two consecutive events, which may be a step of the clock.
  struct Jump {
    std::uint64_t seq;
    Millis length;
    // The least time that really passed between the two events, whatever the clock did. For
    // example, if the first came 2 s into a reporting window of 5 s, and the second sums that
    // window up, then 3 s have passed.
    Millis least_true_length;
  };

  // The events since the last status.
  struct SinceStatus {
    bool follows_a_status = false;
    bool has_a_hole = false;
    Millis length{};
    Millis longest_window{};
    int backward_jumps = 0;
    std::optional<Jump> jump;  // the last jump backwards, or else the longest gap forwards
  };

  void close_part(bool ends_in_a_heartbeat);

  std::optional<Mark> last_;
  std::optional<Millis> last_window_end_;
  SinceStatus part_;
  std::vector<ClockStep> steps_;
  bool has_status_ = false;
  bool is_disordered_ = false;
};

}  // namespace lockblame::agent
