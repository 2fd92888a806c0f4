#include "agent/pipeline/workload.h"

#include <algorithm>

#include "cgroup/namer.h"
#include "output/event/text.h"

namespace lockblame::agent {
namespace {

using event::as_text;

// A dot would make a log store see a nested object.
std::map<std::string, std::string> event_labels(const cgroup::Identity& identity) {
  std::map<std::string, std::string> labels;
  for (const auto& [key, value] : identity.labels) {
    std::string name = as_text(key);
    std::ranges::replace(name, '.', '_');
    labels.emplace(std::move(name), as_text(value));
  }
  return labels;
}

// Events keep of the maker only its name, which leads the workload's: "ci/3f9a0c2d71b4".
std::shared_ptr<const cgroup::Identity> saved_maker(const event::Workload& workload) {
  const auto by_path = cgroup::identify_path(workload.cgroup_path).maker;
  const std::size_t slash = workload.name.rfind('/');
  if (!by_path || slash == std::string::npos) return nullptr;
  cgroup::Identity maker = *by_path;
  if (!workload.outer_id.empty()) {
    const std::string name = workload.name.substr(0, slash);
    maker.container_name = name.substr(name.rfind('/') + 1);
  }
  maker.k8s_namespace = workload.k8s_namespace;
  maker.pod_name = workload.pod_name;
  maker.owner_kind = workload.owner_kind;
  maker.owner_name = workload.owner_name;
  return std::make_shared<const cgroup::Identity>(std::move(maker));
}

cgroup::Selector::Globs globs(const Choice<std::string>& choice) {
  return {choice.include, choice.exclude};
}

}  // namespace

event::Workload to_workload(const cgroup::Identity& identity) {
  return {.name = as_text(identity.name),
          .role = identity.role,
          .cgroup_id = identity.id == 0 ? "" : std::to_string(identity.id),
          .cgroup_path = as_text(identity.path),
          .container_id = as_text(identity.container_id),
          .container_name = as_text(identity.container_name),
          .image = as_text(identity.image),
          .runtime = identity.runtime,
          .outer_id = as_text(identity.outer_id),
          .k8s_namespace = as_text(identity.k8s_namespace),
          .pod_name = as_text(identity.pod_name),
          .pod_uid = as_text(identity.pod_uid),
          .pod_qos = identity.pod_qos,
          .k8s_container = as_text(identity.k8s_container),
          .unit = as_text(identity.unit),
          .labels = event_labels(identity),
          .owner_kind = identity.owner_kind,
          .owner_name = as_text(identity.owner_name)};
}

cgroup::Identity to_identity(const event::Workload& workload) {
  return {.path = workload.cgroup_path,
          .name = workload.name,
          .role = workload.role,
          .container_id = workload.container_id,
          .container_name = workload.container_name,
          .k8s_namespace = workload.k8s_namespace,
          .pod_name = workload.pod_name,
          .pod_uid = workload.pod_uid,
          .k8s_container = workload.k8s_container,
          .owner_kind = workload.owner_kind,
          .owner_name = workload.owner_name,
          .unit = workload.unit,
          .maker = saved_maker(workload)};
}

cgroup::Selector to_selector(const Filters& filters) {
  return cgroup::Selector({.containers = globs(filters.containers),
                           .pods = globs(filters.pods),
                           .pod_uids = globs(filters.pod_uids),
                           .namespaces = globs(filters.namespaces),
                           .units = globs(filters.units),
                           .owners = globs(filters.owners)});
}

cgroup::Directory::Options to_directory_options(const TraceOptions& options) {
  cgroup::Directory::Options result{options.host_root, options.runtime_roots, options.labels};
  result.keep_dead += options.interval;
  return result;
}

}  // namespace lockblame::agent
