#include "agent/pipeline/chain.h"

#include <algorithm>

namespace lockblame::agent {
namespace {

constexpr std::size_t kLongestChain = 32;

std::optional<std::uint32_t> blocked_holder(const bpf::Inspection& link) {
  const auto& holder = link.sample.holder;
  if (!holder || !holder->task || link.holder_state != "blocked") return std::nullopt;
  return holder->task->tid;
}

}  // namespace

Chain follow_chain(const bpf::Inspection& first, std::span<const bpf::Pending> pending,
                   bpf::Inspector& inspector) {
  // Each inspection checks that the wait is still the one that was listed. So when the chain comes
  // back to a wait, every task in the cycle has been blocked all along.
  std::vector<std::uint32_t> visited;
  std::optional<bpf::Inspection> link = first;
  while (const auto tid = blocked_holder(*link)) {
    const auto wait = std::ranges::find_if(
        pending, [&](const bpf::Pending& each) { return each.tid == *tid && each.cpu < 0; });
    if (wait == pending.end() || visited.size() == kLongestChain) return {};
    link = inspector.inspect(*wait);
    if (!link) return {};
    if (std::ranges::count(visited, *tid) > 0) return {.deadlock = true};
    visited.push_back(*tid);
  }
  if (visited.empty() || !link->sample.holder || link->holder_state == "blocked") return {};
  return {.end = std::move(link)};
}

}  // namespace lockblame::agent
