#include "bpf/tracer/cpu/cpu_sampler.h"

#include <algorithm>
#include <utility>

#include "bpf/tracer/pace.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

// The gaps are random, so that they keep in step with neither the kernel's tick, nor the period of
// a quota, nor a workload's own timer.
constexpr Nanos kShortestGap = 10ms;
constexpr Nanos kLongestGap = 2 * kShortestGap;
// Waking the agent is most of a snapshot's cost, and on a host with few CPUs that adds up. So once
// the waiting has gone on for a while, the shortest gap becomes this divided by the busy CPUs.
constexpr Nanos kShortestGapWithOneBusyCpu = 60ms;
constexpr Nanos kCloseWatch = 20s;
// After this long without a sign of waiting, the host counts as quiet again.
constexpr Nanos kAlertness = 2s;
// If the agent itself is stopped or starved for longer, one snapshot says too little of that time.
constexpr Nanos kMostTimeForOneSnapshot = 500ms;
// A snapshot of thousands of tasks takes long. Snapshots then take at most 2% of one core.
constexpr int kRestPerSnapshot = 50;

// At least 1, since the agent itself is running.
std::ptrdiff_t busy_cpus_in(const CpuSnapshot& snapshot) {
  const auto is_busy = [](const CpuState& cpu) { return cpu.running.has_value(); };
  return std::max<std::ptrdiff_t>(std::ranges::count_if(snapshot.cpus, is_busy), 1);
}

CpuLedger::Sources sources_in(const Probes& probes, WorkloadOf workload_of) {
  const auto task_group = [&probes](Address address) {
    const lb_task_group* group = probes.describe_task_group(address);
    return group != nullptr ? std::optional(*group) : std::nullopt;
  };
  const auto process_of = [&probes](const lb_runnable& task) {
    const lb_task_facts facts = probes.describe(task.task);
    return facts.actor.tid == task.tid ? to_task(facts.process) : std::nullopt;
  };
  return {std::move(workload_of), task_group, process_of, probes.config().filter_cgroups != 0,
          probes.config().split_thread != 0};
}

}  // namespace

CpuSampler::CpuSampler(const Probes& probes, WorkloadOf workload_of)
    : probes_(probes),
      is_on_(probes.features().contains("cpu_waits")),
      ledger_(sources_in(probes, std::move(workload_of))) {}

Instant CpuSampler::sample(Instant now) {
  if (!is_on_) return Instant::max();
  if (now >= next_) {
    // The first waiting after a quiet time may have only just begun, so it stands for little.
    const Nanos most = now - last_waiting_ < kAlertness ? kMostTimeForOneSnapshot : kLongestGap;
    const Nanos time = std::min<Nanos>(now - std::exchange(last_, now), most);
    const Nanos before = thread_cpu_time();
    const CpuSnapshot snapshot = queues_.take_snapshot(now);
    const CpuLedger::Seen seen = ledger_.add(snapshot, time);
    const Nanos cost = thread_cpu_time() - before;
    if (seen >= CpuLedger::Seen::kWaitingForOwnThreads) last_waiting_ = now;
    if (now - last_waiting_for_others_ >= kAlertness) last_quiet_ = now;
    if (seen == CpuLedger::Seen::kWaitingForOthers) last_waiting_for_others_ = now;
    Nanos shortest = std::max(kShortestGap, cost * kRestPerSnapshot * 2 / 3);
    if (now - last_quiet_ > kCloseWatch)
      shortest = std::max(shortest, kShortestGapWithOneBusyCpu / busy_cpus_in(snapshot));
    next_ =
        now + Nanos(std::uniform_int_distribution(shortest.count(), 2 * shortest.count())(jitter_));
  }
  return now - last_waiting_for_others_ < kAlertness ? next_ : Instant::max();
}

Samples CpuSampler::take(Instant now) {
  Samples samples = ledger_.take(now - std::exchange(window_start_, now));
  if (probes_.config().count_sleeps == 0) samples.clear();
  return samples;
}

}  // namespace lockblame::bpf
