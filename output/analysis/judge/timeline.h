#pragma once

#include <map>
#include <vector>

#include "output/analysis/judge/stretch.h"
#include "output/analysis/judge/window_evidence.h"

namespace lockblame::analysis {

// A moment by the steady clock, with what the wall clock showed then.
struct Moment {
  Nanos steady{};
  event::Time wall;

  [[nodiscard]] event::Time wall_at(Nanos other) const {
    return wall + std::chrono::round<event::Time::duration>(other - steady);
  }
};

// Tracks when one subject was held up. Long waits give exact times, while rows give only whole
// windows. A long wait's time is also counted in its window's rows, and those rows must not extend
// the stretch to the whole window.
class Timeline {
 public:
  // Whether this window has enough waiting to need a timeline. Most rows are ordinary work.
  static bool may_start_with(const WindowFinding& window, Nanos length);

  // If the new evidence shows that another holder has taken over, add() ends the current stretch
  // and returns it.
  std::optional<Stretch> add(const event::LongWait& wait, Moment sent);
  std::optional<Stretch> add(const WindowFinding& window, Moment end, Nanos length);

  // The stretch that is going on, with the waits that have not ended counted up to `now`.
  [[nodiscard]] std::optional<Stretch> current(Nanos now) const;

  // The time at which the stretch will be over if no more events come. The windows that end up to
  // `judged_until` have been added, and the next window will be added within `window_delay`.
  [[nodiscard]] Nanos end_due(Nanos judged_until, Nanos window_delay) const;
  // Gives up on the waits that have not been heard of for too long.
  void forget_silent_waits(Nanos now);
  Stretch end();

  // Whether the timeline can be discarded, because nothing is going on and no rows are expected.
  [[nodiscard]] bool is_spent(Nanos now, Nanos judged_until) const;

 private:
  struct OpenWait {
    std::shared_ptr<const event::LongWait> joined;
    Nanos first_start{};
    Nanos start{};  // the start of the wait that the latest event describes
    Nanos last_heard{};
    bool is_long = false;
    // False if the stall stands for many waits in turn. Its duration then must not be assumed to
    // keep growing between events.
    bool is_one_wait = true;
  };

  struct LongWaitSpan {
    Nanos from;
    Nanos to;
    std::uint32_t waiters;
  };

  // The part of a window that long waits account for.
  struct Covered {
    Nanos wall_time{};
    Nanos thread_time{};
  };

  void extend(Nanos from, Nanos to, Moment clock);
  void add_span(LongWaitSpan span, Moment clock);
  void close(const OpenWait& wait);
  void confirm_open_waits(const WindowFinding& window, Nanos start, Moment end);
  Covered take_covered(Nanos start, Nanos end);
  [[nodiscard]] bool has_open_long_wait() const;
  [[nodiscard]] bool has_another_holder(const Observations& latest) const;

  std::optional<Stretch> stretch_;
  std::map<std::string, OpenWait> open_;  // by id
  std::vector<LongWaitSpan> spans_;       // the long waits whose rows are still to come
  Observations short_stalls_;             // short stalls that ended before a stretch began
  Nanos counted_until_ = Nanos::min();    // long waits before this are in `held_up` already
  Nanos short_waits_until_ = Nanos::min();
  Nanos last_stretch_until_ = Nanos::min();
  Nanos last_heard_{};
};

}  // namespace lockblame::analysis
