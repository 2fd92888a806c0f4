#include "bpf/tracer/sleeps/looping_calls.h"

#include <utility>

namespace lockblame::bpf {
namespace {

// A system call counts as ended if its task has not been seen asleep for this long. The agent's
// scans for sleeping tasks can be a second apart, and a scan can miss the task by falling between
// two of its sleeps. This time allows for one such miss.
constexpr Nanos kLongestUnseen = std::chrono::milliseconds(2500);

}  // namespace

void LoopingCalls::add(const BlockedTask& task, std::uint64_t fingerprint, std::uint64_t request) {
  const Call fresh{task, fingerprint, request, task.start};
  Call& call = calls_.try_emplace(task.actor.tid, fresh).first->second;
  if (call.fingerprint != fingerprint || call.request != request) {
    ended_.push_back(std::exchange(call, fresh));
  }
  call.task.explanation = task.explanation;
}

void LoopingCalls::extend(std::uint32_t tid, Instant until) {
  if (const auto call = calls_.find(tid); call != calls_.end())
    call->second.last_asleep = std::max(call->second.last_asleep, until);
}

bool LoopingCalls::goes_on(const Call& call, Instant now) const {
  if (call.last_asleep >= now) return true;
  return now - call.last_asleep < kLongestUnseen &&
         describe_(call.task.actor.task).call == call.fingerprint;
}

void LoopingCalls::look(Instant now, std::vector<Pending>& pending,
                        std::vector<FinishedWait>& finished) {
  const auto is_a_hang = [this](const Call& call) {
    return hang_ > Nanos{} && call.task.age(call.last_asleep) >= hang_;
  };
  std::erase_if(calls_, [&](const auto& each) {
    const Call& call = each.second;
    const Explanation* why = explanations_.find(call.task.explanation, now);
    if (why == nullptr || !goes_on(call, now)) {
      ended_.push_back(call);
      return true;
    }
    // A call that has not yet lasted as long as a hang goes into `pending` only while its task is
    // asleep. Otherwise it could be reported as a hang at a time when it may already have ended. A
    // call that is already a hang always goes in, so that a gap between sleeps does not end the
    // hang.
    if (call.last_asleep >= now || is_a_hang(call))
      pending.push_back(call.task.pending(why->what()));
    return false;
  });
  for (const Call& call : std::exchange(ended_, {})) {
    const Explanation* why = explanations_.find(call.task.explanation, now);
    if (why != nullptr && is_a_hang(call))
      finished.push_back(call.task.finished(*why, call.last_asleep));
  }
}

const BlockedTask* LoopingCalls::find(std::uint32_t tid) const {
  const auto call = calls_.find(tid);
  return call == calls_.end() ? nullptr : &call->second.task;
}

}  // namespace lockblame::bpf
