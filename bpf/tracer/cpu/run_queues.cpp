#include "bpf/tracer/cpu/run_queues.h"

#include <algorithm>
#include <utility>

namespace lockblame::bpf {
namespace {

constexpr Nanos kMemoryOfThrottling = std::chrono::seconds(10);
constexpr std::size_t kMostParkingPlaces = 4096;

std::vector<lb_runnable> distinct_tasks_in(const lb_run_queue& queue) {
  std::vector<lb_runnable> tasks(queue.waiting, queue.waiting + queue.count);
  std::ranges::sort(tasks, {}, &lb_runnable::tid);
  const auto repeats = std::ranges::unique(tasks, {}, &lb_runnable::tid);
  tasks.erase(repeats.begin(), repeats.end());
  return tasks;
}

}  // namespace

void RunQueues::add_cpu(const lb_run_queue& queue, unsigned cpu, CpuSnapshot& snapshot) {
  CpuState& state = snapshot.cpus.emplace_back();
  for (const lb_runnable& task : distinct_tasks_in(queue))
    (task.limiting_group != 0 ? snapshot.throttled : state.waiting).push_back(task);
  if (queue.is_own_cpu == 0) {
    if (queue.running.tid != 0) state.running = queue.running;
  } else if (!state.waiting.empty()) {
    // The agent has just pushed a task off this CPU to take the snapshot. That task is the queued
    // one that ran most recently. Count it as running, since it waits only because of the agent.
    const auto displaced = std::ranges::max_element(state.waiting, {}, &lb_runnable::last_ran);
    state.running = *displaced;
    state.waiting.erase(displaced);
  }
  // Steal time counts only if the CPU was busy in both snapshots. An idle CPU's steal time can grow
  // too, but no task is delayed by it.
  const Nanos total(queue.stolen_ns);
  const auto before =
      std::exchange(stolen_[cpu], state.running ? std::optional(total) : std::nullopt);
  if (before && state.running) state.stolen = total - *before;
}

void RunQueues::add_parked_tasks(CpuSnapshot& snapshot, Instant now) {
  const auto watch = [&](Address place) {
    if (parking_places_.size() < kMostParkingPlaces) parking_places_.try_emplace(place, now);
  };
  searches_.run([&] { std::ranges::for_each(probes_.find_parking_places(), watch); });
  // A task group that is throttled on one CPU will soon be throttled on the other CPUs that it runs
  // on or moves to, so watch its queues there as well.
  for (const CpuState& cpu : snapshot.cpus) {
    if (cpu.running && throttled_groups_.contains(cpu.running->task_group))
      watch(cpu.running->cfs_rq);
  }
  for (const auto& [group, task] : last_parked_tasks_) {
    const lb_run_queue* queue = probes_.list_parked_beside(task);
    if (queue != nullptr && queue->count > 0) watch(queue->owner);
  }
  for (auto& [place, last_used] : parking_places_) {
    const lb_run_queue* queue = probes_.list_parked(place);
    if (queue == nullptr) continue;
    for (const lb_runnable& task : distinct_tasks_in(*queue)) {
      if (task.limiting_group == 0) continue;
      last_used = throttled_groups_[task.task_group] = now;
      last_parked_tasks_[task.task_group] = task.task;
      snapshot.throttled.push_back(task);
    }
  }
  const auto is_old = [now](const auto& each) { return now - each.second > kMemoryOfThrottling; };
  std::erase_if(parking_places_, is_old);
  std::erase_if(throttled_groups_, is_old);
  std::erase_if(last_parked_tasks_,
                [this](const auto& each) { return !throttled_groups_.contains(each.first); });
}

CpuSnapshot RunQueues::take_snapshot(Instant now) {
  CpuSnapshot snapshot;
  for (unsigned cpu = 0; cpu < probes_.cpus.size(); ++cpu) {
    if (probes_.cpus[cpu].processor.run_queue == 0) continue;
    if (const lb_run_queue* queue = probes_.list_run_queue(cpu)) add_cpu(*queue, cpu, snapshot);
  }
  add_parked_tasks(snapshot, now);
  return snapshot;
}

}  // namespace lockblame::bpf
