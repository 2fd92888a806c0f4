#include "agent/pipeline/stalls.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "agent/pipeline/chain.h"
#include "output/analysis/judge/thresholds.h"

namespace lockblame::agent {
namespace {

constexpr event::Nanos kLongestGap = event::kHeartbeat;

// For how many calls of update() a stall's event may be put off, while a container's name or the
// probes' record of the finished wait has not arrived.
constexpr int kMostDeferrals = 3;

void add_link(event::LongWait& event, const event::Party& link) {
  constexpr std::size_t kMostLinksNamed = 8;
  if (event.via.size() < kMostLinksNamed)
    event.via.push_back({.workload = link.workload, .state = link.state, .cause = link.cause});
}

}  // namespace

void Stalls::take_in(Update& update, std::span<const bpf::FinishedWait> finished) {
  const auto stall_of = [this](std::uint64_t cgroup, std::uint64_t what, event::Nanos duration,
                               bool inherited) -> Stall& {
    const cgroup::Id workload = presenter_.workload_of(cgroup);
    Stall& stall = stalls_.try_emplace({workload, what}, Stall{what, workload}).first->second;
    stall.duration = std::max(stall.duration, duration);
    stall.inherited |= inherited;
    if (const auto opened = opened_.find(stall.id); opened != opened_.end())
      opened->second.duration = stall.duration;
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
  for (const bpf::FinishedWait& wait : finished) {
    const bpf::Sample& sample = wait.sample;
    if (wait.is_hang() != of_hangs_ || sample.totals.total < threshold_) continue;
    Stall& stall = stall_of(sample.waiter->cgroup, wait.what, sample.totals.total, wait.inherited);
    if (!stall.longest || sample.totals.total > stall.longest->totals.total) stall.longest = sample;
  }
}

// Returns whether a new stall may be reported, given the limits on new stalls in one window. Stalls
// under half its length do not count towards those limits, so that no number of short stalls can
// hide a long one.
bool Stalls::has_room_for(const Stall& stall) const {
  std::size_t alike = 0;
  std::size_t its_own = 0;
  const bool is_long = stall.duration >= analysis::threshold::kLongWait;
  for (const auto& [id, opened] : opened_) {
    const bool is_alike = 2 * opened.duration >= stall.duration &&
                          (!is_long || opened.duration >= analysis::threshold::kLongWait);
    alike += is_alike ? 1 : 0;
    its_own += is_alike && opened.workload == stall.workload ? 1 : 0;
  }
  if (alike < kMostOpenedInWindow) return true;
  return is_long ? its_own < kOwnShareOfLong && alike < kMostLongWithOwnShares
                 : its_own == 0 && alike < kMostShortWithOwnShares;
}

// A stall that the limit on new stalls keeps from being reported is normally counted as lost when
// it ends. But it may never end, so it is counted here once it has been kept out at the end of two
// windows.
void Stalls::start_window() {
  for (auto& [key, stall] : stalls_) {
    const bool is_kept_out = stall.id.empty() && !stall.unchosen && !has_room_for(stall);
    if (is_kept_out && ++stall.windows_without_room == 2) ++lost_;
  }
  opened_.clear();
}

// Returns whether the stall may be reported, and gives it an id the first time. A new stall must
// pass the filters, and fit within this window's limit on new stalls.
bool Stalls::admit(Stall& stall, const bpf::Sample& sample) {
  if (!stall.id.empty()) return true;
  stall.unchosen = !presenter_.is_chosen(sample);
  if (stall.unchosen || !has_room_for(stall)) return false;
  stall.id = fmt::format("{:016x}", ids_());
  opened_[stall.id] = {stall.workload, stall.duration};
  return true;
}

event::LongWait Stalls::describe(const Stall& stall, const bpf::Sample& sample,
                                 Update& update) const {
  event::LongWait event = presenter_.stall(sample);
  event.id = stall.id;
  event.duration = sample.totals.total;
  event.waiters = update.waiters_of[stall.what];
  event.inherited = stall.inherited;
  return event;
}

// Returns whether the stall should be reported ahead of its schedule. Its events come at growing
// intervals, but a stall can consist of many waits in succession, so the last event may be badly
// out of date. That is taken to be so if the current oldest wait and the wait last reported differ
// in length more than twofold, and the longer has lasted at least kLongWait.
bool Stalls::has_news(Stall& stall, bpf::Instant now) {
  const event::Nanos age = stall.oldest->age(now);
  if (stall.oldest->start == stall.told_start) stall.told_age = age;
  const auto [shorter, longer] = std::minmax(age, stall.told_age);
  if (stall.id.empty() || longer < analysis::threshold::kLongWait) return false;
  return shorter < longer / 2;
}

void Stalls::add_chain(event::LongWait& event, const bpf::Inspection& first, Update& update) {
  const Chain chain = follow_chain(first, update.pending, inspector_);
  event.deadlock = chain.deadlock;
  for (const bpf::Inspection& link : chain.links) {
    const auto holder = presenter_.other(link.sample.holder, link.holder_state);
    if (!holder) return;
    // The last holder is the root cause only if it is not stuck too. If it waits for a disk, for
    // example, it is one more victim and is listed in the event's `via`.
    if (chain.has_end && &link == &chain.links.back() && !holder->is_stuck_too()) {
      event.root_cause = holder;
      if (holder->evidence == event::Evidence::kLimit)
        event.root_cause->cause = presenter_.cause(link.sample.cause);
      if (holder->evidence == event::Evidence::kServer)
        event.root_cause->serves = link.sample.cause->kind;
      if (link.sample.lock) event.root_cause->lock = presenter_.lock(*link.sample.lock);
    } else {
      add_link(event, *holder);
    }
  }
  if (event.deadlock) {
    event.root_cause = neighbour_in_a_deadlock(std::span(chain.links).subspan(chain.cycle_start),
                                               first.sample.waiter->cgroup);
  } else if (!event.root_cause) {
    add_trail(event, chain.links.empty() ? first : chain.links.back());
  }
}

// If a deadlock's whole cycle lies within one workload other than the waiter's, returns a holder
// from that workload as the root cause. Only that workload can end the wait.
std::optional<event::Party> Stalls::neighbour_in_a_deadlock(std::span<const bpf::Inspection> cycle,
                                                            cgroup::Id waiter) const {
  if (cycle.empty()) return std::nullopt;
  const cgroup::Id workload = presenter_.workload_of(cycle.back().sample.holder->cgroup);
  const bool is_in_one = std::ranges::all_of(cycle, [&](const bpf::Inspection& link) {
    return presenter_.workload_of(link.sample.holder->cgroup) == workload;
  });
  if (!is_in_one || workload == presenter_.workload_of(waiter)) return std::nullopt;
  return presenter_.other(cycle.back().sample.holder, cycle.back().holder_state);
}

void Stalls::add_trail(event::LongWait& event, const bpf::Inspection& last) const {
  for (const bpf::Inspection::ChainLink& link : last.trail) {
    const auto party = presenter_.other(link.party, link.state);
    if (!party) return;
    const bool is_the_waiter = key_of(party->workload) == key_of(event.waiter->workload);
    if (&link == &last.trail.back() && !party->is_stuck_too() && !is_the_waiter) {
      event.root_suspect = party;
      event.root_suspect->basis = event::Basis::kUnread;
    } else {
      add_link(event, *party);
    }
  }
}

void Stalls::report_ongoing(Stall& stall, Update& update) {
  if (has_news(stall, update.now)) {
    stall.next_report = update.now;
    stall.gap = kFirstGap;
  }
  if (update.now < stall.next_report || (stall.id.empty() && !has_room_for(stall))) return;
  const auto seen = inspector_.inspect(*stall.oldest);
  if (!seen || (presenter_.awaits_names(seen->sample) && stall.deferrals++ < kMostDeferrals))
    return;
  stall.deferrals = 0;
  stall.next_report = update.now + stall.gap;
  stall.told_start = stall.oldest->start;
  stall.told_age = stall.oldest->age(update.now);
  stall.gap = std::min(2 * stall.gap, kLongestGap);
  if (!admit(stall, seen->sample)) return;
  stall.last_seen = seen->sample;

  event::LongWait& event = update.events.emplace_back(describe(stall, seen->sample, update));
  event.ongoing = true;
  event.holder = presenter_.other(seen->sample.holder, seen->holder_state);
  event.suspect = presenter_.other(seen->sample.suspect, seen->holder_state);
  add_chain(event, *seen, update);
}

// Reports a stall whose waits have all ended. Returns true if the stall can be forgotten, and false
// if its last event is put off until a later update.
bool Stalls::report_end(Stall& stall, Update& update) {
  const bool incomplete = !stall.longest || presenter_.awaits_names(*stall.longest);
  if (incomplete && stall.deferrals++ < kMostDeferrals) return false;
  const auto& sample = stall.longest ? stall.longest : stall.last_seen;
  if (sample && admit(stall, *sample)) {
    event::LongWait& event = update.events.emplace_back(describe(stall, *sample, update));
    if (!stall.longest) event.duration = stall.duration;
    // A suspect, such as the workload that kept the disk busy, can be found only while the wait
    // lasts. So the last event reuses the suspect of the latest ongoing event.
    if (!sample->is_for_a_lock() && stall.last_seen && !event.holder)
      event.suspect = presenter_.other(stall.last_seen->suspect);
  } else if (!stall.unchosen && stall.windows_without_room < 2 &&
             (sample || !has_room_for(stall))) {
    ++lost_;
  }
  return true;
}

std::vector<event::LongWait> Stalls::update(bpf::Instant now, std::span<const bpf::Pending> pending,
                                            std::span<const bpf::FinishedWait> finished) {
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

void Stalls::list_ages(bpf::Instant now, std::map<std::string, event::Nanos>& ages) const {
  for (const auto& [key, stall] : stalls_) {
    if (stall.oldest && !stall.id.empty()) ages[stall.id] = stall.oldest->age(now);
  }
}

std::size_t Stalls::ongoing() const {
  return std::ranges::count_if(
      stalls_, [](const auto& entry) { return entry.second.oldest && !entry.second.unchosen; });
}

}  // namespace lockblame::agent
