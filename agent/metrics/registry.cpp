#include "agent/metrics/registry.h"

#include <fmt/format.h>

namespace lockblame::agent {
namespace {

constexpr double kNanosPerSecond = 1e9;

Counter waiter_counter(std::string name, std::string help, double unit, std::size_t max_series) {
  return {std::move(name),
          std::move(help),
          {"waiter", "waiter_namespace", "waiter_pod", "kind", "relation"},
          unit,
          max_series};
}

Counter::Labels waiter_labels(const event::Workload& waiter, const std::string& kind,
                              const std::string& relation) {
  return {waiter.name, waiter.k8s_namespace, waiter.pod_name, kind, relation};
}

std::uint64_t cgroup_of(const event::Workload& workload) {
  return std::strtoull(workload.cgroup_id.c_str(), nullptr, 10);
}

std::string render_losses(const event::Losses& lost) {
  auto text = metric_header("lockblame_lost_total", "counter", "What the agent failed to record.");
  for (const auto& [reason, count] : {std::pair{"waits", lost.waits},
                                      {"rows", lost.rows},
                                      {"stacks", lost.stacks},
                                      {"stalls", lost.stalls},
                                      {"events", lost.events},
                                      {"histories", lost.histories}}) {
    text += fmt::format("lockblame_lost_total{{reason=\"{}\"}} {}\n", reason, count);
  }
  return text;
}

}  // namespace

Registry::Registry(std::size_t max_series, Counter::IsAlive is_alive)
    : is_alive_(std::move(is_alive)),
      wait_seconds_(waiter_counter("lockblame_wait_seconds_total",
                                   "Thread time spent waiting for kernel locks.", kNanosPerSecond,
                                   max_series)),
      waits_(waiter_counter("lockblame_waits_total", "Waits that have ended.", 1, max_series)),
      stalls_(waiter_counter("lockblame_stalls_total", "Stalls that have begun.", 1, max_series)),
      blame_seconds_("lockblame_blame_seconds_total", "Wait time whose holder is known.",
                     {"holder", "waiter", "lock"}, kNanosPerSecond, max_series),
      blocking_seconds_("lockblame_blocking_seconds_total",
                        "Thread time spent blocked in the kernel, other than on locks.",
                        {"waiter", "waiter_namespace", "waiter_pod", "cause"}, kNanosPerSecond,
                        max_series),
      pressure_seconds_("lockblame_pressure_seconds_total",
                        "Wall time in which at least one task of the workload was held up.",
                        {"waiter", "waiter_namespace", "waiter_pod", "resource"}, kNanosPerSecond,
                        max_series),
      stuck_(max_series) {}

std::array<Counter*, 6> Registry::counters() {
  return {&wait_seconds_,     &waits_,           &stalls_, &blame_seconds_,
          &blocking_seconds_, &pressure_seconds_};
}

void Registry::count(const event::Contention& row, Time now) {
  static const event::Workload kNobody;
  static const event::Lock kNoLock;
  expire(now);
  const auto& waiter = row.waiter ? row.waiter->workload : kNobody;
  if (row.blocking) {
    blocking_seconds_.add(
        {waiter.name, waiter.k8s_namespace, waiter.pod_name, row.cause ? row.cause->kind : ""},
        {cgroup_of(waiter)}, row.wait.total.count(), now);
    return;
  }
  const auto& lock = row.lock ? *row.lock : kNoLock;
  const auto labels = waiter_labels(waiter, lock.kind, row.relation);
  const auto nanos = row.wait.total.count();
  wait_seconds_.add(labels, {cgroup_of(waiter)}, nanos, now);
  waits_.add(labels, {cgroup_of(waiter)}, row.wait.count, now);
  if (row.holder) {
    const auto& holder = row.holder->workload;
    blame_seconds_.add({holder.name, waiter.name, lock.name},
                       {cgroup_of(holder), cgroup_of(waiter)}, nanos, now);
  }
}

void Registry::count(const event::Pressure& pressure, Time now) {
  const event::Workload& waiter = pressure.waiter.workload;
  for (const auto& [resource, time] :
       {std::pair("lock", pressure.lock), std::pair("blocking", pressure.blocking)}) {
    pressure_seconds_.add({waiter.name, waiter.k8s_namespace, waiter.pod_name, resource},
                          {cgroup_of(waiter)}, time.count(), now);
  }
}

void Registry::count(const event::Event& event, Time now) {
  kernel_ = event.kernel;
  if (const auto* stall = std::get_if<event::Stall>(&event.body)) count_stall(*stall, now);
}

// A stall has several events, and counts at its first.
void Registry::count_stall(const event::Stall& stall, Time now) {
  if (stuck_.note(stall, now) && !stall.hang) {
    const auto& waiter = stall.waiter.workload;
    stalls_.add(waiter_labels(waiter, stall.lock.kind, stall.relation), {cgroup_of(waiter)}, 1,
                now);
  }
}

void Registry::expire(Time now) {
  if (now < next_expiry_) return;
  next_expiry_ = now + std::chrono::minutes(1);
  for (auto* counter : counters()) counter->expire(is_alive_, now);
  stuck_.expire(now);
}

std::string Registry::render(const event::Losses& lost, const event::ProbeCost& probes,
                             std::size_t ongoing_stalls, Time now) {
  expire(now);
  std::string page;
  for (auto* counter : counters()) counter->render(page);
  page += metric_header("lockblame_stalls_ongoing", "gauge", "Stalls that have not ended.");
  page += fmt::format("lockblame_stalls_ongoing {}\n", ongoing_stalls);
  stuck_.render(page, now);
  page += render_losses(lost);
  page += metric_header("lockblame_probe_seconds_total", "counter", "CPU time in the probes.");
  page += fmt::format("lockblame_probe_seconds_total {}\n",
                      std::chrono::duration<double>(probes.cpu).count());
  page += metric_header("lockblame_probe_runs_total", "counter", "Runs of the probes.");
  page += fmt::format("lockblame_probe_runs_total {}\n", probes.runs);
  page += metric_header("lockblame_build_info", "gauge", "The agent's version and the kernel's.");
  return page + fmt::format("lockblame_build_info{{{},{}}} 1\n",
                            metric_label("version", LOCKBLAME_VERSION),
                            metric_label("kernel", kernel_));
}

}  // namespace lockblame::agent
