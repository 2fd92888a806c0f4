#include "agent/pipeline/wall_time.h"

#include <algorithm>
#include <utility>

namespace lockblame::agent {
namespace {

constexpr std::int64_t kRing = WallTime::RecentInstants().size();
constexpr std::int64_t kRingOfRows = bpf::Instants().size();

std::int64_t instant_of(bpf::Instant time) {
  return time.time_since_epoch() / bpf::kInstantGap;
}

// Time is counted in instants about 1 ms apart, and instant N is bit N % kRing of a ring. Returns a
// ring with the bits set for the instants after `first`, up to and including `last`.
WallTime::RecentInstants between(std::int64_t first, std::int64_t last) {
  const std::int64_t count = std::clamp<std::int64_t>(last - first, 0, kRing);
  const WallTime::RecentInstants run = WallTime::RecentInstants().set() >> (kRing - count);
  const std::int64_t place = (last - count + 1) % kRing;
  return run << place | run >> (kRing - place);
}

// The probes mark the instants at which a task was waiting in a ring of kRingOfRows bits, which
// holds only the latest instants up to `last`. This copies those bits into the larger ring used
// here.
WallTime::RecentInstants widened(const bpf::Instants& instants, std::int64_t last) {
  WallTime::RecentInstants wide;
  for (std::int64_t instant = std::max<std::int64_t>(last - kRingOfRows + 1, 0); instant <= last;
       ++instant)
    wide[instant % kRing] = instants[instant % kRingOfRows];
  return wide;
}

}  // namespace

void WallTime::Account::mark(const RecentInstants& more) {
  instants += static_cast<std::int64_t>((more & ~counted).count());
  counted |= more;
}

WallTime::Account& WallTime::account_of(std::uint64_t cgroup, bpf::WaitSource source) {
  return accounts_[{workload_of_(cgroup), source != bpf::WaitSource::kLock}];
}

void WallTime::add(const Poll& look) {
  const std::int64_t before = std::exchange(last_instant_, instant_of(look.now));
  const RecentInstants not_reused = ~between(before, last_instant_);
  for (auto& [key, account] : accounts_) account.counted &= not_reused;
  const std::int64_t listed_before = std::exchange(last_listed_, instant_of(look.listed));
  if (before > 0 && last_instant_ - before >= kRingOfRows)
    return add_after_a_pause(look, listed_before);
  const std::int64_t earliest = std::max<std::int64_t>(last_instant_ - kRing, 0);
  std::map<Account*, bpf::Instants> marked_in_rows;
  for (const SampleTimes& sample : look.drained) {
    Account& account = account_of(sample.cgroup, sample.source);
    marked_in_rows[&account] |= sample.totals.instants;
    if (const auto& [from, to] = sample.totals.unmarked; from < to)
      account.mark(between(std::max(instant_of(from), earliest), instant_of(to)));
    account.thread_time += sample.totals.total;
  }
  for (const auto& [account, instants] : marked_in_rows)
    account->mark(widened(instants, last_instant_));
  std::map<Account*, std::int64_t> waiting_since;
  for (const bpf::Pending& wait : look.pending) {
    if (!wait.watched || wait.cpu >= 0) continue;
    Account& account = account_of(wait.cgroup, wait.source);
    std::int64_t& since = waiting_since.try_emplace(&account, last_listed_).first->second;
    since = std::min(since, std::max(instant_of(wait.start), earliest));
  }
  for (const auto& [account, since] : waiting_since) account->mark(between(since, last_listed_));
}

// Used when the agent was stopped or starved for more than about half a second. The probes' ring of
// bits, which marks when tasks were waiting, has then wrapped round and cannot be used. Long waits
// are counted by their own start and end times. Short waits are assumed not to have overlapped, so
// their durations are added up.
void WallTime::add_after_a_pause(const Poll& look, std::int64_t before) {
  struct Missed {
    std::vector<std::pair<std::int64_t, std::int64_t>> long_waits;
    bpf::Nanos in_short_waits{};
  };
  std::map<Account*, Missed> missed;
  for (const SampleTimes& sample : look.drained) {
    Account& account = account_of(sample.cgroup, sample.source);
    account.thread_time += sample.totals.total;
    missed[&account].in_short_waits += sample.totals.total;
  }
  for (const bpf::WaitPeriod& wait : look.finished) {
    Missed& its = missed[&account_of(wait.cgroup, wait.source)];
    const std::int64_t from = std::max(instant_of(wait.start), before);
    const std::int64_t to =
        std::clamp(instant_of(wait.start + wait.length), from, std::max(from, last_instant_));
    its.long_waits.emplace_back(from, to);
    its.in_short_waits -= (to - from) * bpf::kInstantGap;
  }
  for (const bpf::Pending& wait : look.pending) {
    if (!wait.watched || wait.cpu >= 0) continue;
    Account& account = account_of(wait.cgroup, wait.source);
    const std::int64_t from = std::clamp(instant_of(wait.start), before, last_listed_);
    missed[&account].long_waits.emplace_back(from, last_listed_);
    missed[&account].in_short_waits -= (last_listed_ - from) * bpf::kInstantGap;
    account.counted |= between(instant_of(wait.start), last_listed_);
  }
  for (auto& [account, its] : missed) {
    std::ranges::sort(its.long_waits);
    std::int64_t instants = std::max<std::int64_t>(its.in_short_waits / bpf::kInstantGap, 0);
    for (std::int64_t reached = before; const auto& [from, to] : its.long_waits) {
      instants += std::max<std::int64_t>(to - std::max(from, reached), 0);
      reached = std::max(reached, to);
    }
    account->instants += std::min(instants, last_instant_ - before);
  }
}

std::map<std::uint64_t, WallTime::Waited> WallTime::take() {
  std::erase_if(accounts_,
                [](const auto& each) { return each.second.thread_time == bpf::Nanos{}; });
  std::map<std::uint64_t, Waited> waited;
  for (auto& [key, account] : accounts_) {
    const auto& [workload, blocked] = key;
    waited[workload].thread_time += account.thread_time;
    (blocked ? waited[workload].blocked : waited[workload].on_locks) =
        std::min(std::exchange(account.instants, 0) * bpf::kInstantGap,
                 std::exchange(account.thread_time, {}));
  }
  return waited;
}

}  // namespace lockblame::agent
