#include "output/analysis/sums/long_waits.h"

#include <algorithm>

namespace lockblame::analysis {
namespace {

// The most waits that are kept open. It bounds memory if their `ended` events are missing, as in a
// file that was filtered.
constexpr std::size_t kMostOpen = 4000;

bool are_one_workload(const std::optional<event::Party>& one,
                      const std::optional<event::Party>& other) {
  return one && other && key_of(one->workload) == key_of(other->workload);
}

// Whether the event shows that the holder is not stuck. It is false for an event that says nothing
// of the holder's state.
bool shows_it_going_on(const event::LongWait& later) {
  const event::Party& holder = *later.holder;
  return later.ongoing && holder.state != event::State::kNone && !holder.cause &&
         !holder.is_stuck_too();
}

}  // namespace

event::LongWait join(const event::LongWait& earlier, event::LongWait later) {
  later.duration = std::max(later.duration, earlier.duration);
  later.waiters = std::max(later.waiters, earlier.waiters);
  if (!later.ongoing) later.deadlock |= earlier.deadlock;
  if (!later.ongoing && later.waiter && earlier.waiter)
    later.waiter->delayed = earlier.waiter->delayed;
  if (!later.lock_cause) later.lock_cause = earlier.lock_cause;
  auto* lock = std::get_if<event::Lock>(&later.awaited);
  if (lock != nullptr && lock->path.empty() && earlier.lock() != nullptr)
    lock->path = earlier.lock()->path;
  // A stall's `ended` event names a holder only if the probes saw a task unlock, and that task had
  // held the lock for most of the wait. If it names none, keep the earlier event's holder, provided
  // that the earlier event also said what was keeping that holder from unlocking (its root cause).
  if (!later.ongoing && !later.holder && earlier.root_cause) {
    later.holder = earlier.holder;
    later.relation = earlier.relation;
    later.unknown_reason = event::Reason::kNone;
    later.suspect.reset();
  }
  if (!later.ongoing && !later.holder &&
      (!later.suspect || are_one_workload(earlier.suspect, later.suspect)))
    later.suspect = earlier.suspect;
  if (later.root_cause || !are_one_workload(earlier.holder, later.holder)) return later;
  // A stuck holder still wakes now and then. So an earlier root cause is dropped only after two
  // events in a row show that the holder is not stuck.
  if (shows_it_going_on(later) && (!earlier.root_cause || shows_it_going_on(earlier))) return later;
  const bool was_examined =
      earlier.root_cause || earlier.holder->state != event::State::kNone || earlier.holder->cause;
  if (was_examined && later.holder->state == event::State::kNone && !later.holder->cause)
    later.holder = earlier.holder;
  later.root_cause = earlier.root_cause;
  // `via` is the chain of workloads that wait for each other behind the holder. Prefer the later
  // event's chain, if it has one, since it is more up to date. But keep the earlier chain if that
  // reached a root cause.
  if (later.via.empty() && !later.root_suspect) later.root_suspect = earlier.root_suspect;
  if (later.via.empty() || earlier.root_cause) later.via = earlier.via;
  return later;
}

void LongWaitJoiner::add(const event::Event& event) {
  last_event_ = event.timestamp;
  const auto* wait = std::get_if<event::LongWait>(&event.body);
  if (wait == nullptr) return;
  if (open_.size() == kMostOpen && !open_.contains(wait->id)) {
    const auto oldest =
        std::ranges::min_element(open_, {}, [](auto& each) { return each.second.period.to; });
    receiver_(std::move(open_.extract(oldest).mapped()));
  }
  const auto [entry, is_new] = open_.try_emplace(wait->id);
  WholeWait& whole = entry->second;
  whole.wait = is_new ? *wait : join(whole.wait, *wait);
  whole.host = event.host_name;
  whole.began = event.timestamp - std::chrono::floor<event::Time::duration>(whole.wait.duration);
  whole.period = is_new ? Period{whole.began, event.timestamp}
                        : hull(whole.period, {whole.began, event.timestamp});
  if (!wait->ongoing) receiver_(std::move(open_.extract(entry).mapped()));
}

void LongWaitJoiner::end_run() {
  for (auto& [id, whole] : open_) {
    if (last_event_ - whole.period.to <= kLongestSilence)
      whole.period.to = std::max(whole.period.to, last_event_);
    receiver_(std::move(whole));
  }
  open_.clear();
}

}  // namespace lockblame::analysis
