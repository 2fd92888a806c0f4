#include "agent/metrics/registry.h"

#include <fmt/format.h>

#include "agent/metrics/incident_gauges.h"

namespace lockblame::agent {
namespace {

constexpr double kNanosPerSecond = 1e9;

Counter::Labels waiter_labels(const ShortLived::Counted& waiter, const std::string& kind,
                              event::Relation relation) {
  return {waiter.name, waiter.k8s_namespace, waiter.pod_name, kind, std::string(word(relation))};
}

std::uint64_t cgroup_of(const event::Workload& workload) {
  return std::strtoull(workload.cgroup_id.c_str(), nullptr, 10);
}

std::string with_one_series(const Metric& metric, auto value) {
  return fmt::format("{}{} {}\n", metric_header(metric), metric.name, value);
}

std::string render_losses(const event::Losses& lost) {
  auto text = metric_header(metric::kLost);
  for (const auto& [reason, count] : {std::pair{"waits", lost.waits},
                                      {"rows", lost.rows},
                                      {"stacks", lost.stacks},
                                      {"stalls", lost.stalls},
                                      {"events", lost.events},
                                      {"histories", lost.histories}}) {
    text += fmt::format("{}{{reason=\"{}\"}} {}\n", metric::kLost.name, reason, count);
  }
  return text;
}

}  // namespace

Registry::Registry(std::size_t max_series, Counter::IsAlive is_alive)
    : is_alive_(std::move(is_alive)),
      wait_seconds_(metric::kWaitSeconds, kNanosPerSecond, max_series),
      waits_(metric::kWaits, 1, max_series),
      stalls_(metric::kStalls, 1, max_series),
      blame_seconds_(metric::kBlameSeconds, kNanosPerSecond, max_series),
      blocking_seconds_(metric::kBlockingSeconds, kNanosPerSecond, max_series),
      pressure_seconds_(metric::kPressureSeconds, kNanosPerSecond, max_series),
      incidents_(metric::kIncidents, 1, max_series),
      stuck_(max_series) {}

std::array<Counter*, 7> Registry::counters() {
  return {&wait_seconds_,     &waits_,    &stalls_, &blame_seconds_, &blocking_seconds_,
          &pressure_seconds_, &incidents_};
}

void Registry::count(const event::Row& row, std::uint64_t workload, Instant now) {
  static const event::Workload kNobody;
  expire(now);
  const auto waiter =
      short_lived_.counted_as(row.waiter ? row.waiter->workload : kNobody, workload, now);
  const auto nanos = row.wait.total.count();
  if (!row.is_for_a_lock()) {
    blocking_seconds_.add(
        {waiter.name, waiter.k8s_namespace, waiter.pod_name, what_of(row.awaited)}, {waiter.cgroup},
        nanos, now);
    return;
  }
  const auto& lock = std::get<event::Lock>(row.awaited);
  const auto labels = waiter_labels(waiter, lock.kind, row.relation);
  wait_seconds_.add(labels, {waiter.cgroup}, nanos, now);
  waits_.add(labels, {waiter.cgroup}, row.wait.count, now);
  if (row.holder) {
    const auto holder =
        short_lived_.counted_as(row.holder->workload, cgroup_of(row.holder->workload), now);
    blame_seconds_.add({holder.name, waiter.name, lock.name}, {holder.cgroup, waiter.cgroup}, nanos,
                       now);
  }
}

void Registry::count(const event::Pressure& pressure, Instant now) {
  const event::Workload& workload = pressure.waiter.workload;
  const auto waiter = short_lived_.counted_as(workload, cgroup_of(workload), now);
  const bool has_waited = pressure.lock + pressure.blocking > event::Nanos{};
  const auto add = [&](const char* resource, event::Nanos time) {
    pressure_seconds_.add({waiter.name, waiter.k8s_namespace, waiter.pod_name, resource},
                          {waiter.cgroup}, time.count(), now);
  };
  if (has_waited) {
    add("lock", pressure.lock);
    add("blocking", pressure.blocking);
  }
  for (const auto& [resource, time] : {std::pair("cpu", pressure.cpu),
                                       {"throttled", pressure.throttled},
                                       {"io", pressure.io},
                                       {"memory", pressure.memory}}) {
    if (time > event::Nanos{}) add(resource, *time);
  }
}

void Registry::count(const event::Event& event, Instant now) {
  kernel_ = event.kernel;
  if (const auto* stall = std::get_if<event::LongWait>(&event.body)) count_stall(*stall, now);
  if (const auto* incident = std::get_if<event::Incident>(&event.body))
    count_incident(*incident, now);
  if (const auto* status = std::get_if<event::Status>(&event.body))
    blind_spots_ = {status->blind_spots.begin(), status->blind_spots.end()};
}

// A stall has several events, and is counted only at the first of them.
void Registry::count_stall(const event::LongWait& stall, Instant now) {
  if (stuck_.note(stall) && !stall.is_hang()) {
    const event::Workload& workload = stall.waiter->workload;
    const auto waiter = short_lived_.counted_as(workload, cgroup_of(workload), now);
    stalls_.add(waiter_labels(waiter, std::get<event::Lock>(stall.awaited).kind, stall.relation),
                {waiter.cgroup}, 1, now);
  }
}

void Registry::count_incident(const event::Incident& incident, Instant now) {
  if (ongoing_incidents_.insert(incident.id).second)
    incidents_.add({incident.waiter.workload.k8s_namespace, what_of(incident.awaited)}, {}, 1, now);
  if (!incident.ongoing) ongoing_incidents_.erase(incident.id);
}

void Registry::expire(Instant now) {
  if (now < next_expiry_) return;
  next_expiry_ = now + std::chrono::minutes(1);
  for (auto* counter : counters()) counter->expire(is_alive_, now);
  short_lived_.expire(now);
}

std::string Registry::render(const Present& present, Instant now) {
  const event::ProbeCost& probes = present.probes;
  expire(now);
  std::string page;
  for (auto* counter : counters()) counter->render(page);
  page += with_one_series(metric::kStallsOngoing, present.ongoing_stalls);
  stuck_.render(page, present.stall_ages);
  page += incident_gauges(present.incidents);
  page += metric_header(metric::kBlindSpots);
  for (const std::string& name : blind_spots_)
    page += fmt::format("{}{} 1\n", metric::kBlindSpots.name, metric_labels({{"name", name}}));
  page += render_losses(present.lost);
  page += with_one_series(metric::kProbeSeconds, std::chrono::duration<double>(probes.cpu).count());
  page += with_one_series(metric::kProbeRuns, probes.runs);
  page += metric_header(metric::kBuildInfo);
  return page + fmt::format("{}{{{},{}}} 1\n", metric::kBuildInfo.name,
                            metric_label("version", LOCKBLAME_VERSION),
                            metric_label("kernel", kernel_));
}

}  // namespace lockblame::agent
