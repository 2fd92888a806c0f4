#include "bpf/tracer/cpu/cpu_ledger.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lockblame::bpf {
namespace {

// When `entries_` has this many entries, further waits are recorded without the waiting thread or
// the workload that had the CPU, so that they merge into few entries. This bounds memory: each
// entry takes about a kilobyte.
constexpr std::size_t kMostEntries = 2048;
constexpr int kLeastPartOfWindow = 100;

// A workload is blamed for keeping a thread off its CPU only if the thread waited in at least this
// many snapshots in a row, and the workload was running in a clear majority of them.
constexpr unsigned kShortestStreak = 6;
constexpr double kClearShareOfStreak = 0.8;

double seconds_in(Nanos time) {
  return std::chrono::duration<double>(time).count();
}

double to_two_decimals(double number) {
  return std::round(100 * number) / 100;
}

}  // namespace

std::uint64_t CpuLedger::workload_of(const lb_runnable& task) const {
  return task.kernel != 0 ? kKernel : lookups_.workload_of(task.cgroup);
}

SampledParty CpuLedger::party_of(const lb_runnable& task, std::uint64_t cgroup) const {
  return {.cgroup = cgroup, .kernel = task.kernel != 0, .task = lookups_.process_of(task)};
}

SampledParty CpuLedger::runner_of(const lb_runnable& task) const {
  SampledParty runner = party_of(task, lookups_.workload_of(task.cgroup));
  runner.evidence = Evidence::kRan;
  return runner;
}

CpuHoldUp CpuLedger::limit_of(Address address) const {
  CpuHoldUp hold_up{{CauseKind::kCpuLimit}};
  if (const auto group = lookups_.task_group(address)) {
    hold_up.cause.limit = cpu_limit_of(*group);
    if (group->cgroup != 0)
      hold_up.holder = {.cgroup = group->cgroup, .evidence = Evidence::kLimit};
  }
  return hold_up;
}

CpuLedger::Use CpuLedger::use_of(std::uint64_t workload) const {
  const auto found = uses_.find(workload);
  return found == uses_.end() ? Use{} : found->second;
}

CpuLedger::HostLoad CpuLedger::note_use(const CpuSnapshot& snapshot, Nanos time) {
  elapsed_ += time;
  HostLoad load{.cpus = snapshot.cpus.size()};
  const auto count = [&](const lb_runnable& task) { ++load.runnable_threads[workload_of(task)]; };
  for (const CpuState& cpu : snapshot.cpus) {
    std::ranges::for_each(cpu.waiting, count);
    if (cpu.running) {
      count(*cpu.running);
      uses_[workload_of(*cpu.running)].in_this_window += time;
    } else {
      ++load.idle_cpus;
    }
  }
  std::ranges::for_each(snapshot.throttled, count);
  return load;
}

void CpuLedger::charge(const lb_runnable& waiter, Why why, const lb_runnable* runner, Nanos time,
                       const HostLoad& load) {
  if (waiter.is_counted == 0) return;
  const std::uint64_t workload = workload_of(waiter);
  CpuWaitKey key{lookups_.keeps_cgroups_apart ? waiter.cgroup : workload,
                 lookups_.splits_threads ? waiter.tid : 0, why,
                 runner != nullptr ? workload_of(*runner) : waiter.limiting_group};
  if (entries_.size() >= kMostEntries && !entries_.contains(key)) {
    key.thread = 0;
    if (std::exchange(runner, nullptr) != nullptr) key.other = ~0ULL;
  }
  const auto [place, is_new] = entries_.try_emplace(key);
  CpuWait& entry = place->second;
  Sample& sample = entry.sample;
  if (is_new) {
    CpuHoldUp hold_up{{CauseKind::kCpu}};
    if (why == Why::kThrottled) hold_up = limit_of(waiter.limiting_group);
    if (runner != nullptr) hold_up.holder = runner_of(*runner);
    hold_up.cause.is_estimated = true;
    sample = {.waiter = party_of(waiter, key.waiter),
              .context = Context::kTask,
              .holder = std::move(hold_up.holder),
              .reason = why == Why::kStolen ? Reason::kSteal : Reason::kNone,
              .source = WaitSource::kCpu,
              .cause = std::move(hold_up.cause),
              .cpu = event::CpuFacts{}};
    entry.waiters_group = waiter.task_group;
    entry.holders_group = runner != nullptr ? runner->task_group : 0;
  }
  entry.at_last_wait = {elapsed_, use_of(workload).in_this_window,
                        runner != nullptr ? use_of(key.other).in_this_window : Nanos{}};
  if (is_new) entry.at_first_wait = entry.at_last_wait;
  sample.totals.total += time;
  sample.cpu->lost += time / load.runnable_threads.at(workload);
  // `allowed_cpus` reports how many CPUs the waiters may run on, but only if every thread in this
  // sample is restricted to some of the CPUs. After one unrestricted thread, it stays 0.
  unsigned& allowed = sample.cpu->allowed_cpus;
  if (is_new || allowed > 0) allowed = std::max<unsigned>(allowed, waiter.allowed_cpus);
  if (allowed >= load.cpus) allowed = 0;
  entry.idle_cpu_seconds += load.idle_cpus * seconds_in(time);
}

void CpuLedger::extend_streaks(const CpuSnapshot& snapshot) {
  auto before = std::exchange(streaks_, {});
  const auto extend = [&](const lb_runnable& task) -> Streak& {
    Streak& streak = streaks_[task.tid] = std::move(before[task.tid]);
    streak.waiter = task;
    ++streak.snapshots;
    return streak;
  };
  std::ranges::for_each(snapshot.throttled, extend);
  for (const CpuState& cpu : snapshot.cpus) {
    if (!cpu.running) continue;
    for (const lb_runnable& task : cpu.waiting) {
      auto& [count, example] = extend(task).runners[workload_of(*cpu.running)];
      ++count;
      example = *cpu.running;
    }
  }
}

CpuLedger::WaitingSeen CpuLedger::add(const CpuSnapshot& snapshot, Nanos time) {
  const HostLoad load = note_use(snapshot, time);
  WaitingSeen seen =
      snapshot.throttled.empty() ? WaitingSeen::kNoWaiting : WaitingSeen::kWaitingForOthers;
  for (const lb_runnable& task : snapshot.throttled)
    charge(task, Why::kThrottled, nullptr, time, load);
  for (const CpuState& cpu : snapshot.cpus) {
    // A task in the queue of an idle CPU has only just been woken, so it does not count as waiting.
    if (!cpu.running) continue;
    if (cpu.stolen > Nanos{}) charge(*cpu.running, Why::kStolen, nullptr, cpu.stolen, load);
    for (const lb_runnable& task : cpu.waiting) {
      charge(task, Why::kBehindATask, &*cpu.running, time, load);
      if (task.kernel != 0) continue;
      const bool is_own = workload_of(task) == workload_of(*cpu.running);
      seen = std::max(seen,
                      is_own ? WaitingSeen::kWaitingForOwnThreads : WaitingSeen::kWaitingForOthers);
    }
  }
  extend_streaks(snapshot);
  return seen;
}

void CpuLedger::add_facts(const CpuWaitKey& key, CpuWait& entry) const {
  const auto growth_of = [&entry](Nanos WindowProgress::* time) {
    return seconds_in(entry.at_last_wait.*time - entry.at_first_wait.*time);
  };
  const auto cpus_used = [&](Nanos WindowProgress::* side) {
    const double elapsed = growth_of(&WindowProgress::elapsed);
    return elapsed > 0 ? to_two_decimals(growth_of(side) / elapsed) : 0;
  };
  event::CpuFacts& facts = *entry.sample.cpu;
  facts.waiter_cpus = cpus_used(&WindowProgress::of_waiter);
  facts.idle_cpus = to_two_decimals(entry.idle_cpu_seconds / seconds_in(entry.sample.totals.total));
  if (key.why != Why::kBehindATask || !entry.sample.holder) return;
  facts.holder_cpus = cpus_used(&WindowProgress::of_holder);
  std::tie(facts.waiter_weight, facts.holder_weight) =
      competing_weights(entry.waiters_group, entry.holders_group, lookups_.task_group);
}

Samples CpuLedger::take(Nanos length) {
  const auto is_large = [length](const Sample& sample) {
    return sample.totals.total > length / kLeastPartOfWindow;
  };
  Samples samples;
  // A workload can wait a little behind each of many others, and a lot in total. So its waits that
  // are too small to report singly are merged into one sample with no holder, which is kept if it
  // is large enough.
  std::map<std::uint64_t, Sample> rests;
  for (auto& [key, entry] : entries_) {
    Sample& sample = entry.sample;
    if (is_large(sample)) {
      add_facts(key, entry);
      samples.push_back(std::move(sample));
    } else if (key.why == Why::kBehindATask) {
      sample.holder.reset();
      const auto [rest, is_first] = rests.try_emplace(key.waiter, sample);
      if (is_first) continue;
      rest->second.totals.total += sample.totals.total;
      rest->second.cpu->lost += sample.cpu->lost;
    }
  }
  for (auto& [waiter, rest] : rests) {
    if (is_large(rest)) samples.push_back(std::move(rest));
  }
  entries_.clear();
  elapsed_ = {};
  std::erase_if(uses_, [](const auto& each) { return each.second.in_this_window == Nanos{}; });
  for (auto& [workload, use] : uses_) use = {.in_last_window = use.in_this_window};
  return samples;
}

std::optional<CpuHoldUp> CpuLedger::why_without_a_cpu(std::uint32_t tid) const {
  const auto found = streaks_.find(tid);
  if (found == streaks_.end()) return std::nullopt;
  const Streak& streak = found->second;
  if (streak.waiter.limiting_group != 0) return limit_of(streak.waiter.limiting_group);
  const auto recent_use_of = [this](std::uint64_t workload) {
    const Use use = use_of(workload);
    return seconds_in(use.in_this_window + use.in_last_window);
  };
  for (const auto& [workload, seen] : streak.runners) {
    const auto& [count, example] = seen;
    const bool stands_out =
        streak.snapshots >= kShortestStreak && count >= kClearShareOfStreak * streak.snapshots;
    if (stands_out && event::takes_far_more_cpu(recent_use_of(workload),
                                                recent_use_of(workload_of(streak.waiter))))
      return CpuHoldUp{{.kind = CauseKind::kCpu, .is_estimated = true}, runner_of(example)};
  }
  return std::nullopt;
}

}  // namespace lockblame::bpf
