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

// When one subject was held up. Long waits give exact times, and rows give whole windows. The rows
// of a long wait repeat its time, so they must not make its stretch as long as their window.
class Timeline {
 public:
  // Most rows are ordinary work, and need no timeline.
  static bool may_start_with(const WindowFinding& window, Nanos length);

  // Each of these gives the stretch that it has ended, if the holder changed.
  std::optional<Stretch> add(const event::LongWait& wait, Moment sent);
  std::optional<Stretch> add(const WindowFinding& window, Moment end, Nanos length);

  // The stretch that is going on, with the waits that have not ended counted up to `now`.
  [[nodiscard]] std::optional<Stretch> current(Nanos now) const;

  // When the stretch will be over if nothing more comes. The windows that end up to
  // `judged_until` have been added, and the next comes within `window_delay`.
  [[nodiscard]] Nanos end_due(Nanos judged_until, Nanos window_delay) const;
  // Gives up on the waits that have not been heard of for too long.
  void forget_silent_waits(Nanos now);
  Stretch end();

  // Whether nothing that may still come needs this timeline.
  [[nodiscard]] bool is_spent(Nanos now, Nanos judged_until) const;

 private:
  struct OpenWait {
    std::shared_ptr<const event::LongWait> joined;
    Nanos first_start{};
    Nanos start{};  // of the wait that its last event told of
    Nanos last_heard{};
    bool is_long = false;
    // False where one stall stands for many waits in turn, whose age must not be extrapolated.
    bool is_one_wait = true;
  };

  struct Span {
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
  void add_span(Span span, Moment clock);
  void close(const OpenWait& wait);
  void confirm_open_waits(const WindowFinding& window, Nanos start, Moment end);
  Covered take_covered(Nanos start, Nanos end);
  [[nodiscard]] bool has_open_long_wait() const;
  [[nodiscard]] bool has_another_holder(const Observations& latest) const;

  std::optional<Stretch> stretch_;
  std::map<std::string, OpenWait> open_;  // by id
  std::vector<Span> spans_;               // the long waits whose rows are still to come
  Observations short_stalls_;             // those that ended before there was a stretch
  Nanos counted_until_ = Nanos::min();    // long waits before this are in `held_up` already
  Nanos short_waits_until_ = Nanos::min();
  Nanos last_stretch_until_ = Nanos::min();
  Nanos last_heard_{};
};

}  // namespace lockblame::analysis
