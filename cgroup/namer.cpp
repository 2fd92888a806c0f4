#include "cgroup/namer.h"

#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

// containerd puts the cgroup of a container (a "task", in its terms) at /NAMESPACE/ID, and both
// parts can be any word. This gives the first two parts of the path if they could be such a cgroup,
// which only containerd's files can confirm. It gives nothing for an id of 64 hex digits, which
// place() recognises by itself.
std::string_view possible_task(std::string_view path) {
  const std::size_t second = path.find('/', 1);
  if (!path.starts_with('/') || second >= path.size() - 1) return {};
  const std::string_view task = path.substr(0, path.find('/', second + 1));
  const std::string_view space = task.substr(1, second - 1);
  const std::string_view id = task.substr(second + 1);
  const bool impossible = space.empty() || id.empty() || space.starts_with('.') ||
                          id.starts_with('.') || space.ends_with(".slice") || space == "kubepods";
  return impossible || is_container_id(id) ? std::string_view() : task;
}

// Whether Podman ran the container with --cgroups=split, as it does for a container that is defined
// as a systemd service (a quadlet). That is the only case in which one of the host's runtimes puts
// a container's cgroup below an arbitrary systemd unit.
bool is_split(const Placement& placement) {
  return placement.container_path.ends_with("/libpod-payload-" + placement.workload.container_id);
}

bool has_runtime_file(const Placement& placement) {
  return is_container_id(placement.workload.container_id) &&
         (!placement.delegate || is_split(placement));
}

std::optional<RuntimeNames> ask_runtimes(Stores& stores, const Identity& container) {
  using Reader = std::optional<RuntimeNames> (Stores::*)(const std::string&);
  const std::pair<std::string_view, Reader> readers[] = {{"docker", &Stores::docker},
                                                         {"containerd", &Stores::containerd},
                                                         {"cri-o", &Stores::crio},
                                                         {"podman", &Stores::podman}};
  // If the cgroup's path says Podman or CRI-O, only that runtime's files are read. Otherwise every
  // runtime's files are tried, since the path can mislead: for a directory named by an id alone the
  // runtime is only a guess, and a Kata container is recorded in another runtime's files.
  const bool certain = container.runtime == "podman" || container.runtime == "cri-o";
  for (const auto& [runtime, read] : readers) {
    if (certain && runtime != container.runtime) continue;
    if (auto names = (stores.*read)(container.container_id)) return names;
  }
  return {};
}

void add_pod_names(Identity& workload, const RuntimeNames& names) {
  workload.k8s_namespace = names.k8s_namespace;
  workload.pod_name = names.pod;
  workload.k8s_container = names.k8s_container;
  if (workload.container_name.empty()) workload.container_name = names.k8s_container;
  if (names.sandbox && workload.role == Role::kContainer) workload.role = Role::kSandbox;
  if (workload.pod_uid.empty() && !names.pod_uid.empty()) {
    workload.pod_uid = names.pod_uid;
    workload.pod_key = '\n' + names.pod_uid;
  }
}

void add_runtime_names(Identity& workload, const RuntimeNames& names) {
  if (workload.runtime != "kata") workload.runtime = names.runtime;
  // No runtime allows a slash in a container's name. Such a name is ignored, since a user could
  // write "namespace/pod" into their own runtime's file to pose as a pod.
  if (names.container.find('/') == std::string::npos) workload.container_name = names.container;
  workload.image = names.image;
  workload.labels = names.labels;
  // A Docker container inherits its image's labels, so any image can fake the labels in which the
  // kubelet names a pod. Those labels are believed only if the container is also in a pod's cgroup.
  if (names.runtime != "docker" || !workload.pod_uid.empty()) add_pod_names(workload, names);
}

void add_sandbox_names(Stores& stores, Identity& workload, const RuntimeNames& container) {
  const auto sandbox = workload.pod_name.empty() ? std::nullopt : stores.sandbox_of(container);
  if (!sandbox) return;
  workload.labels.insert(sandbox->labels.begin(), sandbox->labels.end());
  if (const auto owner = sandbox->owner_marks.owner_of(workload.pod_name)) {
    workload.owner_kind = owner->kind;
    workload.owner_name = owner->name;
  }
}

// Takes names from the kubelet's log folders, for when no runtime's file named the pod. A
// container's log gives the namespace, the pod and the container. A pod's log folder gives only the
// first two.
Source add_kubelet_names(Stores& stores, Identity& workload) {
  const auto container = stores.kubelet_container(workload.container_id);
  const auto names = container ? container : stores.kubelet_pod(workload.pod_uid);
  if (!names) return Source::kPath;
  add_pod_names(workload, *names);
  return container ? Source::kContainerLogs : Source::kPodLogs;
}

}  // namespace

Identity identify_path(std::string_view path) {
  Placement placement = place(path);
  const bool pending = has_runtime_file(placement) || !placement.workload.pod_uid.empty() ||
                       !possible_task(path).empty();
  Identity identity = describe(std::move(placement));
  identity.pending = pending;
  return identity;
}

Naming Namer::name(std::string_view path) {
  const std::string_view task_path = possible_task(path);
  if (const auto task = plain_task(task_path)) {
    Placement placement = place(path, task_path);
    add_runtime_names(placement.workload, *task);
    std::string& name = placement.workload.container_name;
    if (name.empty()) name = placement.workload.container_id;
    return {describe(std::move(placement)), Source::kRuntime};
  }
  Placement placement = place(path);
  const Source source = add_names(placement);
  const Source enough =
      placement.workload.role == Role::kSandbox ? Source::kPodLogs : Source::kContainerLogs;
  const bool unnamed = source < enough && has_runtime_file(placement);
  return {describe(std::move(placement)), source, unnamed};
}

Stores& Namer::stores_of(std::optional<std::uint32_t> user) {
  if (user == 0U) user.reset();
  return stores_.try_emplace(user, sources_, user).first->second;
}

std::optional<RuntimeNames> Namer::plain_task(std::string_view task_path) {
  if (task_path.empty()) return {};
  const auto parts = split(task_path, '/');
  auto task = stores_of({}).containerd_task(std::string(parts[1]), std::string(parts[2]));
  if (task && !task->cgroup.empty() && task->cgroup != task_path) return {};
  return task;
}

const std::optional<RuntimeNames>& Namer::runtime_names(const Placement& placement) {
  if (placement.container_path != last_container_) {
    last_container_ = placement.container_path;
    last_names_ = ask_runtimes(stores_of(placement.user), placement.workload);
  }
  return last_names_;
}

Source Namer::add_names(Placement& placement) {
  Identity& workload = placement.workload;
  const auto names = has_runtime_file(placement) ? runtime_names(placement) : std::nullopt;
  if (placement.delegate) {
    if (!names || (!names->cgroup.empty() && names->cgroup != placement.container_path)) {
      return Source::kPath;
    }
    placement.delegate.reset();
  }
  if (names) {
    add_runtime_names(workload, *names);
    add_sandbox_names(stores_of(placement.user), workload, *names);
  }
  const bool maybe_pod = !workload.pod_uid.empty() || (!names && has_runtime_file(placement));
  const Source fallback = maybe_pod && workload.pod_name.empty()
                              ? add_kubelet_names(stores_of(placement.user), workload)
                              : Source::kPath;
  return names ? Source::kRuntime : fallback;
}

}  // namespace lockblame::cgroup
