#include "output/analysis/judge/timeline.h"

#include <utility>

#include "output/analysis/judge/blame.h"
#include "output/analysis/sums/long_waits.h"

namespace lockblame::analysis {
namespace {

using namespace std::chrono_literals;
using event::Nature;

// An event is stamped as it is sent, which can be this long after its wait was measured.
constexpr Nanos kStampError = 600ms;
// A stall is remembered until the summed waits (rows) of its window arrive, but no longer than
// this. That bounds memory if the rows never come, as in a file that has only stall events.
constexpr Nanos kPatienceForRows = 1h;

Nature nature_of(const event::Waiting& waiting) {
  if (waiting.holder && waiting.holder->evidence == event::Evidence::kFreeze) return Nature::kFault;
  return waiting.cause() != nullptr ? facts_of(waiting.cause()->kind).nature : Nature::kOrdinary;
}

// The waits' share of the window, divided by the share that starts an incident. So a result of 1 or
// more is enough to start one.
double strength_of(const WindowFinding& window, double share_of_window) {
  if (window.starting_share) return share_of_window / *window.starting_share;
  const Observations& seen = window.seen;
  const Nature nature = nature_of(*seen.row.wait);
  if (nature == Nature::kShortage) return share_of_window / threshold::kShortage;
  return share_of_window *
         std::max({share_of(seen.behind_others, seen.total) / threshold::kBehindOtherWorkloads,
                   share_of(seen.behind_kernel, seen.total) / threshold::kBehindTheKernel,
                   nature == Nature::kOrdinary ? 0 : 1 / threshold::kLimitOrFault});
}

// Whether a window's summed waits show that one wait was long: either one that ended, or one that
// filled the window without ending. This matters if stall and hang events were switched off or
// lost.
bool shows_a_long_wait(const WindowFinding& window, Nanos length) {
  const bool fills_the_window = window.ended_waits == 0 && window.wall_time >= length * 0.9;
  return window.longest_wait >= threshold::kLongWait ||
         (fills_the_window && window.wall_time >= threshold::kLongWait);
}

}  // namespace

bool Timeline::may_start_with(const WindowFinding& window, Nanos length) {
  return strength_of(window, share_of(window.wall_time, length)) >= 1 ||
         shows_a_long_wait(window, length);
}

void Timeline::extend(Nanos from, Nanos to, Moment clock) {
  if (!stretch_) {
    stretch_ = {.began = from, .until = to, .began_by_the_clock = clock.wall_at(from)};
    stretch_->seen = std::exchange(short_stalls_, {});
    counted_until_ = from;
  }
  if (from < stretch_->began) {
    stretch_->began_by_the_clock -=
        std::chrono::round<event::Time::duration>(stretch_->began - from);
    stretch_->began = from;
  }
  stretch_->until = std::max(stretch_->until, to);
}

void Timeline::add_span(LongWaitSpan span, Moment clock) {
  extend(span.from, span.to, clock);
  if (span.to > counted_until_) {
    stretch_->held_up += span.to - std::max(span.from, counted_until_);
    counted_until_ = span.to;
  }
  if (!spans_.empty() && span.from <= spans_.back().to) {
    LongWaitSpan& last = spans_.back();
    last = {std::min(last.from, span.from), std::max(last.to, span.to),
            std::max(last.waiters, span.waiters)};
  } else {
    std::erase_if(spans_,
                  [&](const LongWaitSpan& old) { return span.to - old.to > kPatienceForRows; });
    spans_.push_back(span);
  }
}

bool Timeline::has_open_long_wait() const {
  return std::ranges::any_of(open_, [](const auto& each) { return each.second.is_long; });
}

// Whether one workload held the waiter up so far, and another has now taken its place. If the two
// shared one incident, the first would be blamed for what the second does, or neither would stand
// out.
bool Timeline::has_another_holder(const Observations& latest) const {
  if (!stretch_) return false;
  const Blame after = find_blame(latest);
  if (after.holder == nullptr || !is_another_workload(after.relation)) return false;
  const Stretch so_far = *current(stretch_->until);
  if (!so_far.is_significant()) return false;
  const Blame before = find_blame(so_far.seen);
  if (before.holder == nullptr || !is_another_workload(before.relation)) return false;
  const auto still = latest.holders.find(key_of(before.holder->workload));
  return still == latest.holders.end() ||
         (still->second.in_long_waits == Nanos{} && still->second.in_rows < after.proved / 10);
}

void Timeline::close(const OpenWait& wait) {
  const event::LongWait& joined = *wait.joined;
  const bool is_long = joined.duration >= threshold::kLongWait;
  (stretch_ ? stretch_->seen : short_stalls_)
      .add_long_wait(wait.joined, std::max(joined.duration, wait.last_heard - wait.first_start),
                     is_long);
  if (!stretch_ || !is_long) return;
  stretch_->longest_wait = std::max(stretch_->longest_wait, joined.duration);
  stretch_->is_deadlock |= joined.deadlock;
  stretch_->is_inherited |= joined.inherited;
}

std::optional<Stretch> Timeline::add(const event::LongWait& wait, Moment sent) {
  const Nanos duration = std::min(wait.duration, kLongestTime);
  const Nanos start = sent.steady - duration;
  const bool is_long = duration >= threshold::kLongWait || (wait.ongoing && wait.deadlock);
  last_heard_ = std::max(last_heard_, sent.steady);

  const auto known = open_.find(wait.id);
  const OpenWait* before = known == open_.end() ? nullptr : &known->second;
  auto joined = std::make_shared<event::LongWait>(before ? join(*before->joined, wait) : wait);
  joined->duration = std::min(joined->duration, kLongestTime);
  OpenWait open{joined, start, start, sent.steady, is_long};
  // One stall can cover several waits in succession. Its `ended` event then repeats the longest of
  // them, which an earlier event may have reported long before. `is_told` marks such a repeat, so
  // that the wait is not added to the timeline twice.
  bool is_told = false;
  if (before != nullptr) {
    open.first_start = before->first_start;
    open.is_one_wait =
        std::chrono::abs(start - before->start) <= std::min(kStampError, duration / 2);
    if (open.is_one_wait) open.start = before->start;
    is_told = !wait.ongoing && !before->is_one_wait && duration <= before->joined->duration;
  }

  std::optional<Stretch> ended;
  if (is_long && !is_told) {
    Observations latest;
    latest.add_long_wait(joined, duration, true);
    if (!has_open_long_wait() && has_another_holder(latest)) ended = end();
    add_span({open.start, open.start + duration, wait.waiters}, sent);
  }
  if (wait.ongoing) {
    open_[wait.id] = std::move(open);
  } else {
    open_.erase(wait.id);
    close(open);
  }
  return ended;
}

// The agent repeats the event of an ongoing stall or hang only rarely. In between, take the wait to
// be still going on if the window's total waiting is at least half of what that wait would add.
void Timeline::confirm_open_waits(const WindowFinding& window, Nanos start, Moment end) {
  for (auto& [id, wait] : open_) {
    const Nanos overlap = end.steady - std::max(start, wait.start);
    if (overlap <= Nanos{} || window.seen.total < overlap / 2) continue;
    wait.last_heard = std::max(wait.last_heard, end.steady);
    if (wait.is_long && wait.is_one_wait)
      add_span({wait.start, end.steady, wait.joined->waiters}, end);
  }
}

Timeline::Covered Timeline::take_covered(Nanos start, Nanos end) {
  Covered covered;
  for (const LongWaitSpan& span : spans_) {
    const Nanos overlap = std::min(span.to, end) - std::max(span.from, start);
    if (overlap <= Nanos{}) continue;
    const Nanos::rep tasks = std::max(span.waiters, 1U);
    add_time(covered.wall_time, overlap);
    add_time(covered.thread_time, std::min(overlap, kLongestTime / tasks) * tasks);
  }
  std::erase_if(spans_, [end](const LongWaitSpan& span) { return span.to <= end; });
  return covered;
}

std::optional<Stretch> Timeline::add(const WindowFinding& window, Moment end, Nanos length) {
  const Nanos start = end.steady - length;
  const Observations& seen = window.seen;
  confirm_open_waits(window, start, end);
  const Covered covered = take_covered(start, end.steady);
  const bool has_long_waits = covered.wall_time > Nanos{};
  Nanos rest = window.wall_time;
  if (has_long_waits) rest = std::min(rest - covered.wall_time, seen.total - covered.thread_time);

  const bool hides_a_long_wait = shows_a_long_wait(window, length) && rest > Nanos{} &&
                                 (!has_long_waits || rest >= threshold::kLongWait);
  const double strength = strength_of(window, share_of(rest, length));
  // `rest` is the window's waiting outside stalls and hangs. If it is under a tenth of their time,
  // it may only come from errors in their start and end times, so it is not taken as new short
  // waits.
  const bool goes_on = stretch_ && stretch_->has_short_waits;
  const bool is_harm = strength >= (goes_on ? threshold::kToGoOn : 1) &&
                       (!has_long_waits || goes_on || rest >= covered.wall_time / 10);
  const bool is_counted = (is_harm || hides_a_long_wait) && seen.row.wait->waiter->is_workload();

  std::optional<Stretch> ended;
  if (window.wall_time >= threshold::kLeastHarm && (is_counted || has_open_long_wait()) &&
      has_another_holder(seen)) {
    if (has_open_long_wait()) {
      // The holder has changed, but the same long wait is still going on. So keep the incident, and
      // discard only what was observed about the earlier holder.
      stretch_->seen = {};
    } else if (!has_long_waits) {
      ended = this->end();
    }
  }
  if (is_counted) {
    extend(std::clamp(last_stretch_until_, start, end.steady), end.steady, end);
    // Short waits behind the workload's own tasks are ordinary work, so leave them out of the time
    // held up. They do count if the cause is not Nature::kOrdinary, as with a cgroup limit.
    const bool is_ordinary = !hides_a_long_wait && nature_of(*seen.row.wait) == Nature::kOrdinary;
    stretch_->held_up +=
        scaled(rest, is_ordinary ? 1 - share_of(seen.behind_itself, seen.total) : 1);
    if (hides_a_long_wait) {
      const Nanos longest = window.ended_waits == 0 ? rest : std::min(window.longest_wait, rest);
      stretch_->longest_wait = std::max(stretch_->longest_wait, longest);
    }
    stretch_->has_short_waits = true;
    counted_until_ = std::max(counted_until_, end.steady);
    short_waits_until_ = end.steady;
  }
  // Keep the window's observations for deciding the blame, if its short waits were counted or if it
  // overlaps a long wait. In the second case, skip a window that began during the previous
  // incident, since it still names that incident's holder.
  if (is_counted || (stretch_ && has_long_waits && last_stretch_until_ <= start))
    stretch_->seen += seen;
  if (!stretch_) short_stalls_ = {};
  return ended;
}

std::optional<Stretch> Timeline::current(Nanos now) const {
  std::optional<Stretch> stretch = stretch_;
  if (!stretch) return stretch;
  Nanos counted_until = counted_until_;
  for (const auto& [id, wait] : open_) {
    const event::LongWait& joined = *wait.joined;
    stretch->seen.add_long_wait(wait.joined,
                                std::max(joined.duration, wait.last_heard - wait.first_start),
                                wait.is_long || joined.duration >= threshold::kLongWait);
    if (!wait.is_long) continue;
    const Nanos until = wait.is_one_wait ? std::max(now, wait.last_heard) : stretch->until;
    stretch->until = std::max(stretch->until, until);
    if (wait.is_one_wait && until > counted_until)
      stretch->held_up += until - std::exchange(counted_until, until);
    stretch->longest_wait = std::max(
        {stretch->longest_wait, joined.duration, wait.is_one_wait ? until - wait.start : Nanos{}});
    stretch->is_stuck_now = true;
    stretch->is_deadlock |= joined.deadlock;
    stretch->is_inherited |= joined.inherited;
  }
  return stretch;
}

Nanos Timeline::end_due(Nanos judged_until, Nanos window_delay) const {
  Nanos due = Nanos::min();
  for (const auto& [id, wait] : open_) {
    if (wait.is_long) due = std::max(due, wait.last_heard + kLongestSilence);
  }
  const Nanos until = stretch_->until;
  // If the window in which the waiting stopped has not been judged yet, or short waits were seen
  // lately, wait for the next window's events. They show whether the waiting goes on.
  const bool awaits_rows =
      until > judged_until || short_waits_until_ + threshold::kLongestPause >= judged_until;
  // A gap of up to kLongestPause does not end an incident. Events about a wait that begins in the
  // gap arrive late, so allow for that too: short waits are reported when their window closes, and
  // a long wait is first reported once it has lasted kLongWait.
  return std::max(
      due, until + threshold::kLongestPause + (awaits_rows ? window_delay : threshold::kLongWait));
}

void Timeline::forget_silent_waits(Nanos now) {
  std::erase_if(open_, [&](const auto& each) {
    const bool is_silent = now - each.second.last_heard >= kLongestSilence;
    if (is_silent) close(each.second);
    return is_silent;
  });
}

Stretch Timeline::as_ended() const {
  Stretch last = *current(stretch_->until);
  last.is_over = true;
  last.is_stuck_now = false;
  return last;
}

Stretch Timeline::end() {
  Stretch last = as_ended();
  last_stretch_until_ = last.until;
  stretch_.reset();
  return last;
}

bool Timeline::is_spent(Nanos now, Nanos judged_until) const {
  return !stretch_ && open_.empty() &&
         (judged_until >= last_heard_ || now - last_heard_ > kPatienceForRows);
}

}  // namespace lockblame::analysis
