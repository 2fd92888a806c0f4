#include "agent/pipeline/chain.h"

#include <algorithm>

namespace lockblame::agent {
namespace {

constexpr std::size_t kLongestChain = 32;

// Finds the thread's entry in `pending`. If `is_for_a_lock`, that is a sleep on a kernel lock.
// Otherwise it is a loop in which the thread keeps retrying a lock.
const bpf::Pending* listed_wait_of(std::uint32_t tid, bool is_for_a_lock,
                                   std::span<const bpf::Pending> pending) {
  const auto wait = std::ranges::find_if(pending, [&](const bpf::Pending& each) {
    const bool retries =
        each.source == bpf::WaitSource::kRetry || each.source == bpf::WaitSource::kLockTries;
    return each.tid == tid && each.cpu < 0 &&
           (is_for_a_lock ? each.source == bpf::WaitSource::kLock : retries);
  });
  return wait == pending.end() ? nullptr : &*wait;
}

// Returns whether the chain of holders can be followed past this link. That needs a known thread
// that may itself be held up. A holder that is blamed for using the CPU is running, so the chain
// ends there. A suspect is followed only if it is next in line for the lock and is waiting for a
// CPU, because only such a suspect is certain to be in the way.
bool leads_on(const bpf::Inspection& link) {
  const bpf::Sample& sample = link.sample;
  if (sample.holder) return sample.holder->task && sample.holder->evidence != event::Evidence::kRan;
  const auto& next = sample.suspect;
  return next && next->basis == event::Basis::kNext && next->task && next->cause &&
         is_about_the_cpu(next->cause->kind);
}

}  // namespace

Chain follow_chain(const bpf::Inspection& first, std::span<const bpf::Pending> pending,
                   bpf::Inspector& inspector) {
  // `pending` is a snapshot, but each inspection checks that the task is still in the wait that the
  // snapshot shows. So if the chain comes back to a visited thread, every task in the cycle has
  // been blocked all along, and it is a real deadlock.
  std::vector<std::uint32_t> visited;
  Chain chain;
  for (const bpf::Inspection* last = &first; leads_on(*last); last = &chain.links.back()) {
    const bpf::Inspection& link = *last;
    chain.deadlock = link.is_a_deadlock;
    if (chain.deadlock) {
      chain.cycle_start = chain.links.empty() ? 0 : chain.links.size() - 1;
      return chain;
    }
    const bpf::SampledParty& party =
        link.sample.holder ? *link.sample.holder : *link.sample.suspect;
    const std::uint32_t tid = party.task->thread_id;
    const bool on_a_lock = link.holder_state == event::State::kBlocked;
    const bpf::Pending* wait = listed_wait_of(tid, on_a_lock, pending);
    std::optional<bpf::Inspection> next;
    if (wait != nullptr) {
      next = inspector.inspect(*wait);
    } else if (party.cause) {
      next = inspector.inspect_thread(tid);
    }
    if (!next || !next->sample.holder) {
      if (on_a_lock) return chain;
      break;
    }
    chain.cycle_start = std::ranges::find(visited, tid) - visited.begin();
    chain.deadlock = chain.cycle_start < visited.size();
    if (chain.deadlock || visited.size() == kLongestChain) return chain;
    visited.push_back(tid);
    chain.links.push_back(std::move(*next));
  }
  chain.has_end = !chain.links.empty();
  return chain;
}

}  // namespace lockblame::agent
