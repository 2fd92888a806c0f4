#include "bpf/tracer/sleeps/inherited.h"

#include <ranges>

#include "bpf/symbols/lock_queues.h"
#include "bpf/tracer/saved_task.h"
#include "bpf/tracer/sleeps/fair_order.h"

namespace lockblame::bpf {

void Inherited::adopt_all(const Probes& probes, const Names& names) {
  // Only this many sleepers are checked for a lock, so that thousands of stuck tasks do not delay
  // the agent's start. The rest are followed as ordinary sleeps.
  constexpr std::size_t kMostLocksSought = 2048;
  if (!probes.features().contains("blocking")) return;
  std::vector<lb_sleeper> sleepers;
  probes.scan(LB_SLEEPERS, [&](const lb_sleeper& each) { sleepers.push_back(each); });
  // Let cgroups take turns, so that one with many sleepers cannot use up kMostLocksSought.
  put_in_fair_order(sleepers, &lb_sleeper::sleep);
  const Places places = names.places();
  LockQueues queues(places, probes, sleepers);
  for (const lb_sleeper& sleeper : sleepers | std::views::take(kMostLocksSought)) {
    const lb_sleep& sleep = sleeper.sleep;
    const SavedTask task = saved_task(probes, names, sleep.tid);
    const AwaitedLock lock = queues.lock_of({sleep.task, task.sleeper.stack_from, task.words});
    if (lock.address == 0) continue;
    if (const __u64 start = probes.adopt(sleeper, lock.address, lock.flags))
      earlier_parts_[{Instant(Nanos(start)), sleep.tid}] = Nanos(start - sleep.start);
  }
}

std::optional<Nanos> Inherited::earlier_part(Instant start, std::uint32_t tid) const {
  const auto found = earlier_parts_.find({start, tid});
  return found == earlier_parts_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace lockblame::bpf
