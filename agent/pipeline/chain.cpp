#include "agent/pipeline/chain.h"

#include <algorithm>

namespace lockblame::agent {
namespace {

constexpr std::size_t kLongestChain = 32;

const bpf::Pending* listed_wait_of(std::uint32_t tid, bpf::Source source,
                                   std::span<const bpf::Pending> pending) {
  const auto wait = std::ranges::find_if(pending, [&](const bpf::Pending& each) {
    return each.tid == tid && each.cpu < 0 && each.source == source;
  });
  return wait == pending.end() ? nullptr : &*wait;
}

}  // namespace

Chain follow_chain(const bpf::Inspection& first, std::span<const bpf::Pending> pending,
                   bpf::Inspector& inspector) {
  // Each inspection checks that the wait is still the one that was listed. So when the chain comes
  // back to a wait, every task in the cycle has been blocked all along.
  std::vector<std::uint32_t> visited;
  Chain chain;
  for (const bpf::Inspection* last = &first; last->sample.holder && last->sample.holder->task;
       last = &chain.links.back()) {
    const bpf::Inspection& link = *last;
    const std::uint32_t tid = link.sample.holder->task->thread_id;
    const bool on_a_lock = link.holder_state == event::State::kBlocked;
    const bpf::Pending* wait =
        listed_wait_of(tid, on_a_lock ? bpf::Source::kLock : bpf::Source::kRetry, pending);
    std::optional<bpf::Inspection> next;
    if (wait != nullptr) {
      next = inspector.inspect(*wait);
    } else if (link.sample.holder->cause) {
      next = inspector.inspect_sleeper(tid);
    }
    if (!next || !next->sample.holder) {
      if (on_a_lock) return chain;
      break;
    }
    chain.deadlock = std::ranges::count(visited, tid) > 0;
    if (chain.deadlock || visited.size() == kLongestChain) return chain;
    visited.push_back(tid);
    chain.links.push_back(std::move(*next));
  }
  chain.has_end = !chain.links.empty();
  return chain;
}

}  // namespace lockblame::agent
