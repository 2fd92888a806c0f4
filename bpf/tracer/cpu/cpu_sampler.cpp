#include "bpf/tracer/cpu/cpu_sampler.h"

#include <algorithm>
#include <utility>

#include "bpf/tracer/pace.h"
#include "bpf/tracer/words.h"

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

// The gaps between snapshots are random, so that the snapshots do not fall into step with the
// kernel's tick, the period of a CPU quota, or a workload's own timer.
constexpr Nanos kShortestGap = 10ms;
constexpr Nanos kLongestGap = 2 * kShortestGap;
// Most of a snapshot's cost is waking the agent, which is a noticeable share of a host with few
// CPUs. So when workloads have kept waiting for a CPU for longer than kCloseWatch, snapshots are
// taken less often. The shortest gap becomes this time divided by the number of busy CPUs: for
// example, 30 ms with two.
constexpr Nanos kShortestGapWithOneBusyCpu = 60ms;
constexpr Nanos kCloseWatch = 20s;
// When no snapshot has shown a wait for a CPU for this long, the host counts as quiet, and the
// agent stops waking up just to take snapshots.
constexpr Nanos kAlertness = 2s;
// A wait in a snapshot is assumed to have lasted since the previous snapshot, but at most this
// long. A longer gap means that the agent itself was stopped or starved, and one snapshot says too
// little about what happened in that gap.
constexpr Nanos kMostTimeForOneSnapshot = 500ms;
// A snapshot of thousands of tasks is slow. The average gap is at least this many times the cost of
// a snapshot, so snapshots take at most 2% of one core.
constexpr int kRestPerSnapshot = 50;

// Counts the CPUs that are running a task. The snapshot leaves out the agent, which is running too,
// so the result is at least 1.
std::ptrdiff_t busy_cpus_in(const CpuSnapshot& snapshot) {
  const auto is_busy = [](const CpuState& cpu) { return cpu.running.has_value(); };
  return std::max<std::ptrdiff_t>(std::ranges::count_if(snapshot.cpus, is_busy), 1);
}

CpuLedger::Lookups lookups_in(const Probes& probes, WorkloadOf workload_of) {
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
      ledger_(lookups_in(probes, std::move(workload_of))) {}

Instant CpuSampler::sample(Instant now) {
  if (!is_on_) return Instant::max();
  if (now >= next_) {
    // After a quiet period, any waiting in this snapshot may have only just begun. So count at most
    // kLongestGap for it, and not all the time since the last snapshot.
    const Nanos most = now - last_waiting_ < kAlertness ? kMostTimeForOneSnapshot : kLongestGap;
    const Nanos time = std::min<Nanos>(now - std::exchange(last_, now), most);
    const Nanos before = thread_cpu_time();
    const CpuSnapshot snapshot = queues_.take_snapshot(now);
    const CpuLedger::WaitingSeen seen = ledger_.add(snapshot, time);
    const Nanos cost = thread_cpu_time() - before;
    if (seen >= CpuLedger::WaitingSeen::kWaitingForOwnThreads) last_waiting_ = now;
    if (now - last_waiting_for_others_ >= kAlertness) last_quiet_ = now;
    if (seen == CpuLedger::WaitingSeen::kWaitingForOthers) last_waiting_for_others_ = now;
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
