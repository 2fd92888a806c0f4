#include "bpf/tracer/sleeps/sampled_holders.h"

namespace lockblame::bpf {
namespace {

constexpr Nanos kLifeOfASample = std::chrono::seconds(5);

std::uint64_t cgroup_of(const std::optional<SampledParty>& holder) {
  return holder ? holder->cgroup : 0;
}

}  // namespace

void SampledHolders::note(std::uint64_t waiter, const Explanation& why, Instant now) {
  std::erase_if(entries_, [now](const auto& each) {
    return now - std::max(each.second.counted_at, each.second.differed_at) > kLifeOfASample;
  });
  LastSample& entry = entries_[waiter];
  if (why.is_meant) {
    entry.differed_at = now;
    return;
  }
  const bool differs =
      entry.cause.path != why.cause.path || cgroup_of(entry.holder) != cgroup_of(why.holder);
  if (differs && now - entry.counted_at <= kLifeOfASample) entry.differed_at = now;
  entry = {why.cause, why.holder, now, entry.differed_at};
}

bool SampledHolders::complete(std::uint64_t waiter, Explanation& why, Instant now) {
  const auto found = entries_.find(waiter);
  if (found == entries_.end() || now - found->second.counted_at > kLifeOfASample) return false;
  const LastSample& entry = found->second;
  why.reason = Reason::kSampled;
  if (now - entry.differed_at <= kLifeOfASample || !entry.holder) return true;
  why.cause.path = entry.cause.path;
  why.suspect = {
      .cgroup = entry.holder->cgroup, .task = entry.holder->task, .basis = Basis::kOwner};
  return true;
}

}  // namespace lockblame::bpf
