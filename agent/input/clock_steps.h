#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// Finds where the clock was stepped in a run whose events have no `uptime_ns`, as those of release
// 0.1 have not. An agent sends its status each minute. So if the numbers show that no event is
// missing, and one gap makes the time between two such events longer, that gap is a step.
class ClockSteps {
 public:
  using Millis = event::Time::duration;

  struct Mark {
    std::uint64_t seq = 0;
    Millis time{};
    Millis window{};  // zero if the event has none
    bool is_status = false;
    bool is_heartbeat = false;  // a status that was sent only because a minute had passed
  };

  struct Step {
    std::uint64_t seq;  // of the first event after it
    Millis total;       // of this step and all before it
  };

  // In the order of their numbers.
  void add(const Mark& mark);

  // Empty if the order of the numbers is not that of time in some other way.
  std::vector<Step> finish();

 private:
  struct Jump {
    std::uint64_t seq;
    Millis length;
    Millis least_true_length;  // which makes its window follow on the last one
  };

  // The events since the last status.
  struct Part {
    bool follows_a_status = false;
    bool has_a_hole = false;
    Millis length{};
    Millis longest_window{};
    int backward_jumps = 0;
    std::optional<Jump> jump;  // the last that went back, or else the longest
  };

  void close_part(bool ends_in_a_heartbeat);

  std::optional<Mark> last_;
  std::optional<Millis> last_window_end_;
  Part part_;
  std::vector<Step> steps_;
  bool has_status_ = false;
  bool is_disordered_ = false;
};

}  // namespace lockblame::agent
