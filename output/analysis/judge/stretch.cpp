#include "output/analysis/judge/stretch.h"

namespace lockblame::analysis {

bool Stretch::is_significant() const {
  if (is_deadlock) return true;
  const auto example = seen.example();
  if (example->waiter->is_kernel_thread()) return longest_wait >= threshold::kLongWaitOfTheKernel;
  if (longest_wait >= threshold::kLongWait) return true;
  const event::Cause* cause = example->cause();
  const bool is_shortage =
      cause != nullptr && facts_of(cause->kind).nature == event::Nature::kShortage;
  return held_up >= (is_shortage ? threshold::kLeastShortage : threshold::kLeastHarm);
}

void Stretch::include(const Stretch& part) {
  // Where the two periods overlap, different threads may have waited for both causes at once, and
  // that wall time must count only once. So assume that they did, except as far as the measured
  // time in which the workload was blocked shows that they did not.
  const Nanos overlap = std::max(std::min(until, part.until) - std::max(began, part.began), {});
  const Nanos at_most = std::min(held_up, kLongestTime) + std::min(part.held_up, kLongestTime);
  const Nanos at_least = at_most - std::min({overlap, held_up, part.held_up});
  add_time(seen.part_of_time_blocked, part.seen.part_of_time_blocked);
  held_up = std::max(at_least, std::min(seen.part_of_time_blocked, at_most));
  add_time(included_waiting, std::max(part.seen.total + part.included_waiting, part.held_up));

  if (part.began < began) began_by_the_clock = part.began_by_the_clock;
  began = std::min(began, part.began);
  until = std::max(until, part.until);
  longest_wait = std::max(longest_wait, part.longest_wait);
  has_short_waits |= part.has_short_waits;
  is_stuck_now |= part.is_stuck_now;
  is_inherited |= part.is_inherited;
}

}  // namespace lockblame::analysis
