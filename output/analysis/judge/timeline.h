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

// Tracks when one workload was held up by one lock or cause, and builds each unbroken period of
// that into a Stretch. Stalls and hangs give exact times, while rows only sum the waits of a whole
// reporting window. The rows also include the time of the stalls and hangs. That time is
// subtracted, so that a 2 s stall does not make the stretch as long as its 10 s window.
class Timeline {
 public:
  // Whether this window has enough waiting to be worth creating a Timeline for. Most waiting is
  // ordinary work, and is not.
  static bool may_start_with(const WindowFinding& window, Nanos length);

  // If the new evidence shows that another holder has taken over, add() ends the current period of
  // waiting and returns it, so that each holder gets an incident of its own.
  std::optional<Stretch> add(const event::LongWait& wait, Moment sent);
  std::optional<Stretch> add(const WindowFinding& window, Moment end, Nanos length);

  // The period of waiting that is going on, if any. Waits that have not ended count up to `now`.
  [[nodiscard]] std::optional<Stretch> current(Nanos now) const;

  // The time at which the current period of waiting will count as over if no more events come. The
  // windows that end up to `judged_until` have been added, and the next window will be added within
  // `window_delay`.
  [[nodiscard]] Nanos end_due(Nanos judged_until, Nanos window_delay) const;
  // Treats an ongoing wait as ended if no event has confirmed it for kLongestSilence, since its
  // `ended` event was probably lost.
  void forget_silent_waits(Nanos now);
  // as_ended() gives the current period of waiting as it would be if it ended now. end() also ends
  // it.
  [[nodiscard]] Stretch as_ended() const;
  Stretch end();

  // Whether the timeline can be discarded, because nothing is going on and the windows in which the
  // last waits fell have been judged.
  [[nodiscard]] bool is_spent(Nanos now, Nanos judged_until) const;

 private:
  struct OpenWait {
    std::shared_ptr<const event::LongWait> joined;
    Nanos first_start{};
    Nanos start{};  // the start of the wait that the latest event describes
    Nanos last_heard{};
    bool is_long = false;
    // False if the stall's events describe several waits in succession, and not one that goes on.
    // Its duration then must not be assumed to keep growing between events.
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
  std::map<std::string, OpenWait> open_;  // the ongoing stalls and hangs, by id
  // The times of long waits whose windows have not been added yet.
  std::vector<LongWaitSpan> spans_;
  // Stalls that were too short to start a stretch. They become evidence if one starts soon after.
  Observations short_stalls_;
  // Long waits before this time are already counted in `stretch_->held_up`.
  Nanos counted_until_ = Nanos::min();
  Nanos short_waits_until_ = Nanos::min();
  Nanos last_stretch_until_ = Nanos::min();
  Nanos last_heard_{};
};

}  // namespace lockblame::analysis
