#include "agent/metrics/short_lived.h"

namespace lockblame::agent {
namespace {

// The metric series that all short-lived containers share are tied to the root cgroup. A series
// expires only after its cgroup is removed, so these never do.
constexpr std::uint64_t kRootCgroup = 1;

bool is_known_only_by_id(const event::Workload& workload) {
  constexpr std::size_t kShortIdDigits = 12;
  if (!workload.pod_uid.empty()) return workload.pod_name.empty();
  return workload.container_id.size() >= kShortIdDigits &&
         workload.name.find(workload.container_id.substr(0, kShortIdDigits)) != std::string::npos;
}

}  // namespace

ShortLived::Counted ShortLived::counted_as(const event::Workload& workload, std::uint64_t cgroup,
                                           Counter::Instant now) {
  if (!workload.container_id.empty() || !workload.pod_uid.empty()) {
    Lifetime& seen = containers_.try_emplace(cgroup, Lifetime{now}).first->second;
    seen.last = now;
    const bool has_lasted = now - seen.first >= std::chrono::minutes(1);
    if (!seen.has_own_series && (has_lasted || !is_known_only_by_id(workload)))
      seen.has_own_series = is_alive_(cgroup);
    if (!seen.has_own_series) return {"(short-lived)", workload.k8s_namespace, "", kRootCgroup};
  }
  return {workload.name, workload.k8s_namespace, workload.pod_name, cgroup};
}

void ShortLived::expire(Counter::Instant now) {
  std::erase_if(containers_, [&](const auto& each) {
    return now - each.second.last > Counter::kAfterlife && !is_alive_(each.first);
  });
}

}  // namespace lockblame::agent
