#pragma once

#include <optional>

#include "output/analysis/judge/observations.h"

namespace lockblame::analysis {

// One unbroken period in which one workload was held up by one lock or cause. It becomes an
// incident when is_significant() is true, unless it is only a side effect of another incident (see
// other_side.h). Its times are by the steady clock, except for `began_by_the_clock`.
struct Stretch {
  Nanos began{};
  Nanos until{};
  event::Time began_by_the_clock;
  Nanos held_up{};  // the wall time in which at least one task was waiting
  Observations seen;
  Nanos longest_wait{};
  // Set if, in some reporting window, the waits outside stalls and hangs added up to enough to
  // count.
  bool has_short_waits = false;
  bool is_stuck_now = false;  // in a long wait that has not ended
  bool is_deadlock = false;
  bool is_inherited = false;
  bool is_over = false;
  // The thread time of the waits that include() has added. They are not in `seen`.
  Nanos included_waiting{};

  [[nodiscard]] Nanos duration() const { return until - began; }
  [[nodiscard]] bool is_significant() const;

  // Adds the times of `part`, in which the same workload waited for another cause on a disk. It
  // does not change who is blamed.
  void include(const Stretch& part);
};

}  // namespace lockblame::analysis
