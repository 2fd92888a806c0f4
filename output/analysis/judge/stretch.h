#pragma once

#include <optional>

#include "output/analysis/judge/observations.h"

namespace lockblame::analysis {

// One unbroken stretch of time in which a subject was held up. It becomes an incident once it is
// significant, unless it is only a side effect of another incident (see other_side.h). Its times
// are by the steady clock, except for `began_by_the_clock`.
struct Stretch {
  Nanos began{};
  Nanos until{};
  event::Time began_by_the_clock;
  Nanos held_up{};  // wall time
  Observations seen;
  Nanos longest_wait{};
  bool has_short_waits = false;  // a window's rows were significant without any stall or hang
  bool is_stuck_now = false;     // in a long wait that has not ended
  bool is_deadlock = false;
  bool is_inherited = false;
  bool is_over = false;

  [[nodiscard]] Nanos duration() const { return until - began; }
  [[nodiscard]] bool is_significant() const;
};

}  // namespace lockblame::analysis
