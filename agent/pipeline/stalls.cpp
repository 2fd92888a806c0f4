#include "agent/pipeline/stalls.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "agent/pipeline/chain.h"

namespace lockblame::agent {
namespace {

constexpr event::Nanos kLongestGap = std::chrono::minutes(1);

// How many updates a stall may wait for a container's name, or for the record of its end.
constexpr int kMostDeferrals = 3;

}  // namespace

void Stalls::take_in(Update& update, std::span<const bpf::LongWait> finished) {
  const auto stall_of = [this](std::uint64_t cgroup, std::uint64_t what, event::Nanos duration,
                               bool inherited) -> Stall& {
    Stall& stall = stalls_.try_emplace({cgroup, what}, Stall{what}).first->second;
    stall.duration = std::max(stall.duration, duration);
    stall.inherited |= inherited;
    if (const auto opened = opened_.find(stall.id); opened != opened_.end())
      opened->second = stall.duration;
    return stall;
  };
  for (auto& [key, stall] : stalls_) stall.oldest.reset();
  for (const bpf::Pending& wait : update.pending) {
    ++update.waiters_of[wait.what];
    const event::Nanos age = wait.age(update.now);
    if (!wait.watched || wait.is_hang() != of_hangs_ || age < threshold_ ||
        !presenter_.is_chosen(wait.cgroup))
      continue;
    Stall& stall = stall_of(wait.cgroup, wait.what, age, wait.inherited.has_value());
    if (!stall.oldest) stall.oldest = wait;
  }
  for (const bpf::LongWait& wait : finished) {
    const bpf::Sample& sample = wait.sample;
    if (wait.is_hang() != of_hangs_ || sample.totals.total < threshold_) continue;
    Stall& stall = stall_of(sample.waiter->cgroup, wait.what, sample.totals.total, wait.inherited);
    if (!stall.longest || sample.totals.total > stall.longest->totals.total) stall.longest = sample;
  }
}

// Stalls under half as long do not count, so that no number of short ones can hide a long one.
bool Stalls::has_room_for(const Stall& stall) const {
  const auto is_its_like = [&](const auto& opened) { return 2 * opened.second >= stall.duration; };
  return std::cmp_less(std::ranges::count_if(opened_, is_its_like), kMostOpenedInWindow);
}

// Gives the stall its id, if it is wanted and the window has room for it.
bool Stalls::admit(Stall& stall, const bpf::Sample& sample) {
  if (!stall.id.empty()) return true;
  stall.unchosen = !presenter_.is_chosen(sample);
  if (stall.unchosen || !has_room_for(stall)) return false;
  stall.id = fmt::format("{:016x}", ids_());
  opened_[stall.id] = stall.duration;
  return true;
}

event::Stall Stalls::describe(const Stall& stall, const bpf::Sample& sample, Update& update) const {
  event::Stall event = presenter_.stall(sample);
  event.id = stall.id;
  event.duration = sample.totals.total;
  event.waiters = update.waiters_of[stall.what];
  event.hang = of_hangs_;
  event.inherited = stall.inherited;
  return event;
}

void Stalls::report_ongoing(Stall& stall, Update& update) {
  const bool no_room = stall.id.empty() && !has_room_for(stall);
  if (update.now < stall.next_report || no_room) return;
  const auto seen = inspector_.inspect(*stall.oldest);
  if (!seen || (presenter_.awaits_names(seen->sample) && stall.deferrals++ < kMostDeferrals))
    return;
  stall.deferrals = 0;
  stall.next_report = update.now + stall.gap;
  stall.gap = std::min(2 * stall.gap, kLongestGap);
  if (!admit(stall, seen->sample)) return;
  stall.last_seen = seen->sample;

  event::Stall& event = update.events.emplace_back(describe(stall, seen->sample, update));
  event.ongoing = true;
  event.holder = presenter_.other(seen->sample.holder, seen->holder_state);
  event.suspect = presenter_.other(seen->sample.suspect, seen->holder_state);
  const Chain chain = follow_chain(*seen, update.pending, inspector_);
  event.deadlock = chain.deadlock;
  if (chain.end)
    event.root_cause = presenter_.other(chain.end->sample.holder, chain.end->holder_state);
  // The chain then ends at a disk or the like, and its last workload is one more victim.
  if (event.root_cause && event::is_stuck_too(*event.root_cause)) event.root_cause.reset();
  if (event.root_cause && chain.end->sample.lock)
    event.root_cause->lock = presenter_.lock(*chain.end->sample.lock);
}

// Whether the stall is done with.
bool Stalls::report_end(Stall& stall, Update& update) {
  const bool incomplete = !stall.longest || presenter_.awaits_names(*stall.longest);
  if (incomplete && stall.deferrals++ < kMostDeferrals) return false;
  const auto& sample = stall.longest ? stall.longest : stall.last_seen;
  if (sample && admit(stall, *sample)) {
    event::Stall& event = update.events.emplace_back(describe(stall, *sample, update));
    if (!stall.longest) event.duration = stall.duration;
    // Who wrote most is known only while a wait lasts.
    if (sample->blocking && stall.last_seen && !event.holder)
      event.suspect = presenter_.other(stall.last_seen->suspect);
  } else if (sample && !stall.unchosen) {
    ++lost_;
  }
  return true;
}

std::vector<event::Stall> Stalls::update(bpf::Instant now, std::span<const bpf::Pending> pending,
                                         std::span<const bpf::LongWait> finished) {
  if (threshold_ == event::Nanos::zero()) return {};
  Update update{now, pending};
  take_in(update, finished);
  std::vector<decltype(stalls_)::iterator> longest_first;
  for (auto entry = stalls_.begin(); entry != stalls_.end(); ++entry)
    longest_first.push_back(entry);
  std::ranges::sort(longest_first, std::greater(),
                    [](auto entry) { return entry->second.duration; });
  for (const auto entry : longest_first) {
    if (entry->second.oldest) {
      report_ongoing(entry->second, update);
    } else if (report_end(entry->second, update)) {
      stalls_.erase(entry);
    }
  }
  return std::move(update.events);
}

std::size_t Stalls::ongoing() const {
  return std::ranges::count_if(
      stalls_, [](const auto& entry) { return entry.second.oldest && !entry.second.unchosen; });
}

}  // namespace lockblame::agent
