#include "bpf/tracer/blockers/holder_walk.h"

#include <algorithm>

#include "bpf/tracer/words.h"

namespace lockblame::bpf {

HolderState HolderWalk::examine(SampledParty& holder, unsigned state) {
  constexpr std::size_t kMostHolders = 32;
  constexpr Nanos kLifeOfAnAnswer = std::chrono::milliseconds(50);
  if (!holder.task) return {to_state(state)};
  const std::uint32_t tid = holder.task->thread_id;
  if (const auto waiter = std::ranges::find(waiters_, tid, &Waiter::tid);
      waiter != waiters_.end()) {
    holder.cause = waiter->cause;
    return {State::kSleeping, waiter->start};
  }
  if (waiters_.size() > kMostHolders) return {to_state(state)};
  const Instant now = std::chrono::steady_clock::now();
  if (now - answers_since_ > kLifeOfAnAnswer && waiters_.size() <= 1) {
    answers_.clear();
    answers_since_ = now;
  }
  const std::uint64_t switches = probes_.describe_thread(tid).switches;
  const auto known = answers_.find(tid);
  if (known != answers_.end() && known->second.switches == switches) {
    const Evidence evidence = holder.evidence;
    holder = known->second.holder;
    holder.evidence = evidence;
    return known->second.state;
  }
  const HolderState seen = examine_(holder, state);
  answers_.insert_or_assign(tid, WalkedHolder{switches, holder, seen});
  return seen;
}

}  // namespace lockblame::bpf
