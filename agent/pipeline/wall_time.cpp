#include "agent/pipeline/wall_time.h"

#include <algorithm>
#include <utility>

namespace lockblame::agent {
namespace {

constexpr std::int64_t kRing = bpf::Instants().size();

std::int64_t instant_of(bpf::Instant time) {
  return time.time_since_epoch() / bpf::kInstantGap;
}

// The instants after `first`, up to `last`.
bpf::Instants between(std::int64_t first, std::int64_t last) {
  const std::int64_t count = std::clamp<std::int64_t>(last - first, 0, kRing);
  const bpf::Instants run = bpf::Instants().set() >> (kRing - count);
  const std::int64_t place = (first + 1) % kRing;
  return run << place | run >> (kRing - place);
}

}  // namespace

void WallTime::Account::mark(const bpf::Instants& more) {
  instants += static_cast<std::int64_t>((more & ~counted).count());
  counted |= more;
}

void WallTime::add(bpf::Instant now, const bpf::Samples& drained, bpf::Instant listed,
                   std::span<const bpf::Pending> pending) {
  const std::int64_t before = std::exchange(last_instant_, instant_of(now));
  const bpf::Instants not_reused = ~between(before, last_instant_);
  for (auto& [key, account] : accounts_) account.counted &= not_reused;
  for (const bpf::Sample& sample : drained) {
    if (!sample.waiter || sample.context != "task") continue;
    Account& account = accounts_[{sample.waiter->cgroup, sample.blocking}];
    account.mark(sample.totals.instants);
    account.thread_time += sample.totals.total;
  }
  std::map<Account*, std::int64_t> waiting_since;
  const std::int64_t earliest = std::exchange(last_listed_, instant_of(listed));
  for (const bpf::Pending& wait : pending) {
    if (!wait.watched || wait.cpu >= 0) continue;
    Account& account = accounts_[{wait.cgroup, wait.source != bpf::Source::kLock}];
    std::int64_t& since = waiting_since.try_emplace(&account, last_listed_).first->second;
    since = std::min(since, std::max(instant_of(wait.start), earliest));
  }
  for (const auto& [account, since] : waiting_since) {
    account->mark(between(since, last_listed_));
    account->instants += std::max<std::int64_t>(last_listed_ - since - kRing, 0);  // a late look
  }
}

std::map<std::uint64_t, WallTime::Waited> WallTime::take() {
  std::erase_if(accounts_,
                [](const auto& each) { return each.second.thread_time == bpf::Nanos{}; });
  std::map<std::uint64_t, Waited> waited;
  for (auto& [key, account] : accounts_) {
    const auto& [cgroup, blocked] = key;
    (blocked ? waited[cgroup].blocked : waited[cgroup].on_locks) =
        std::min(std::exchange(account.instants, 0) * bpf::kInstantGap,
                 std::exchange(account.thread_time, {}));
  }
  return waited;
}

}  // namespace lockblame::agent
