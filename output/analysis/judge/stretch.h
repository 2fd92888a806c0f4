#pragma once

#include <optional>

#include "output/analysis/judge/observations.h"

namespace lockblame::analysis {

// One unbroken stretch in which a subject was held up. It becomes an incident once it is
// significant, unless it is only the other side of another. Its times are those of the steady
// clock.
struct Stretch {
  Nanos began{};
  Nanos until{};
  event::Time began_by_the_clock;
  Nanos held_up{};  // wall time
  Observations seen;
  Nanos longest_wait{};
  bool has_short_waits = false;  // that are significant by themselves
  bool is_stuck_now = false;     // in a long wait that has not ended
  bool is_deadlock = false;
  bool is_inherited = false;
  bool is_over = false;

  [[nodiscard]] Nanos duration() const { return until - began; }
  [[nodiscard]] bool is_significant() const;
};

}  // namespace lockblame::analysis
