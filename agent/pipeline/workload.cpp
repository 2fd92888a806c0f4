#include "agent/pipeline/workload.h"

#include <algorithm>

#include "cgroup/namer.h"
#include "output/event/text.h"

namespace lockblame::agent {
namespace {

using event::as_text;

// Replaces the dots in label keys with underscores, because a log store would read a dotted key as
// a nested object.
std::map<std::string, std::string> event_labels(const cgroup::Identity& identity) {
  std::map<std::string, std::string> labels;
  for (const auto& [key, value] : identity.labels) {
    std::string name = as_text(key);
    std::ranges::replace(name, '.', '_');
    labels.emplace(std::move(name), as_text(value));
  }
  return labels;
}

// For a nested workload, such as a container inside another, rebuilds its "maker": the workload on
// the host that created it. An event has no field for the maker, but the maker's name is the first
// part of the workload's name, like "ci" in "ci/3f9a0c2d71b4".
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
  event::Workload shown = identity;
  for (std::string* name :
       {&shown.name, &shown.cgroup_path, &shown.container_id, &shown.container_name, &shown.image,
        &shown.outer_id, &shown.k8s_namespace, &shown.pod_name, &shown.pod_uid,
        &shown.k8s_container, &shown.unit, &shown.owner_name}) {
    *name = as_text(*name);
  }
  if (identity.id != 0) shown.cgroup_id = std::to_string(identity.id);
  shown.labels = event_labels(identity);
  return shown;
}

cgroup::Identity to_identity(const event::Workload& workload) {
  cgroup::Identity identity{workload};
  identity.maker = saved_maker(workload);
  return identity;
}

cgroup::Selector to_selector(const Filters& filters) {
  return cgroup::Selector({.containers = globs(filters.containers),
                           .pods = globs(filters.pods),
                           .pod_uids = globs(filters.pod_uids),
                           .namespaces = globs(filters.namespaces),
                           .units = globs(filters.units),
                           .owners = globs(filters.owners)});
}

cgroup::Directory::NamingOptions to_directory_options(const TraceOptions& options) {
  cgroup::Directory::NamingOptions result{options.host_root, options.runtime_roots, options.labels};
  result.keep_dead += options.interval;
  return result;
}

}  // namespace lockblame::agent
