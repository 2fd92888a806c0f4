#include "agent/input/clock_steps.h"

#include <algorithm>
#include <utility>

namespace lockblame::agent {
namespace {

// How far timestamps may be off without any step of the clock. The events that sum up a window are
// stamped a little before they are sent, and a status can be a little late.
constexpr ClockSteps::Millis kSlack = std::chrono::seconds(3);
constexpr auto kMinute = std::chrono::duration_cast<ClockSteps::Millis>(event::kHeartbeat);

}  // namespace

void ClockSteps::add(const Mark& mark) {
  if (last_) {
    const Millis gap = mark.time - last_->time;
    part_.has_a_hole |= mark.seq != last_->seq + 1;
    part_.length += gap;
    const bool goes_back = gap < -kSlack;
    part_.backward_jumps += goes_back ? 1 : 0;
    if (goes_back || (part_.backward_jumps == 0 && (!part_.jump || gap > part_.jump->length))) {
      const Millis since_window = last_->time - last_window_end_.value_or(last_->time);
      part_.jump = {mark.seq, gap, std::clamp(mark.window - since_window, Millis{}, mark.window)};
    }
  }
  part_.longest_window = std::max(part_.longest_window, mark.window);
  if (mark.window > Millis{}) last_window_end_ = mark.time;
  last_ = mark;
  if (!mark.is_status) return;
  has_status_ = true;
  close_part(mark.is_heartbeat);
}

void ClockSteps::close_part(bool ends_in_a_heartbeat) {
  const SinceStatus part = std::exchange(part_, {.follows_a_status = true});
  if (!part.jump) return;
  const Jump& jump = *part.jump;
  const Millis rest = part.length - jump.length;
  // A forward gap is not a step of the clock if a reporting window is about as long. The time then
  // really passed: an agent that was paused for a while reports one window as long as the pause.
  const bool jumps_ahead =
      part.length > kMinute + kSlack && jump.length > part.longest_window + kSlack;
  const bool is_a_step = has_status_ && !part.has_a_hole && rest <= kMinute + kSlack &&
                         (part.backward_jumps == 0 ? jumps_ahead : part.backward_jumps == 1);
  is_disordered_ |= !is_a_step && part.backward_jumps > 0;
  if (!is_a_step) return;
  const Millis true_length = part.follows_a_status && ends_in_a_heartbeat
                                 ? std::max(kMinute - rest, Millis{})
                                 : jump.least_true_length;
  const Millis before = steps_.empty() ? Millis{} : steps_.back().total;
  steps_.push_back({jump.seq, before + jump.length - true_length});
}

std::vector<ClockSteps::ClockStep> ClockSteps::finish() {
  close_part(false);
  return is_disordered_ ? std::vector<ClockStep>() : std::move(steps_);
}

}  // namespace lockblame::agent
