#include "cgroup/layout/placement.h"

#include "cgroup/layout/marks.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

// Reads a cgroup's path from the root down. A user's systemd manager, a unit or a container (a
// "tenant") can give any name to the directories below its own cgroup. So such names can add a
// nested container to the result, but can never replace what was read above them.
class Walk {
 public:
  explicit Walk(std::string_view known_container) : known_container_(known_container) {}

  void descend(std::string_view name) {
    step_ = {name, step_.name, step_.parent};
    walked_.append("/").append(name);
    if (const auto pod = pod_mark(step_)) enter_pod(*pod);
    if (const auto container = mark()) {
      enter_container(*container);
    } else if (in_container()) {
      note_supervisor();
    } else if (!in_unit_ && pod_.pod_key.empty()) {
      enter_host_cgroup();
    }
  }

  Placement finish(std::string_view path) && {
    found_.path = path;
    return std::move(found_);
  }

 private:
  bool in_container() const { return !found_.container_path.empty(); }

  // Makes a unique key from a container's or pod's id. The id is prefixed with `tenant_`, the path
  // of the enclosing unit or container, which could have made the id up. A cgroup's name cannot
  // contain a newline, so a workload elsewhere cannot get the same key by copying the id.
  std::string key(std::string_view id) const { return tenant_ + '\n' + std::string(id); }

  std::optional<ContainerMark> mark() const {
    if (walked_ == known_container_)
      return ContainerMark{Role::kContainer, "containerd", step_.name};
    if (auto container = container_mark(step_)) return container;
    return machine_mark(step_);
  }

  void enter_pod(const PodMark& mark) {
    const std::string_view id = mark.uid.empty() ? mark.podman_id : mark.uid;
    if (id.empty() && !pod_.pod_key.empty()) return;
    pod_ = {{.role = id.empty() ? Role::kGroup : Role::kPod,
             .pod_uid = mark.uid,
             .pod_qos = std::string(mark.qos)}};
    pod_.workload_key = walked_;
    pod_.pod_key = id.empty() ? "" : key(id);
    // The host's kubelet never puts a pod below a user's systemd manager. A Kubernetes pod there is
    // the user's own making, so, as with a pod inside a systemd unit, it does not replace the
    // workload found so far.
    if (found_.user && mark.podman_id.empty()) in_unit_ = true;
    if (!in_container() && !in_unit_) found_.workload = pod_;
  }

  void enter_container(const ContainerMark& mark) {
    Identity container = pod_.pod_key.empty() ? Identity{} : pod_;
    container.role = mark.role;
    container.runtime = mark.runtime;
    container.container_id = mark.id;
    container.container_name = mark.name;
    // The key is the path if there is no id, and also for Nomad, where all the tasks of one
    // allocation have the same id.
    container.workload_key = mark.id.empty() || mark.runtime == "nomad" ? walked_ : key(mark.id);
    // Podman's cgroupfs driver puts the monitor processes (conmon) of all containers in one cgroup.
    // An empty key says that unrelated workloads may share the cgroup.
    if (mark.role == Role::kMonitor && mark.id.empty() && mark.name.empty())
      container.workload_key = "";
    if (in_container()) {
      found_.inner = std::move(container);
    } else {
      enter_outermost(std::move(container));
    }
    tenant_ = walked_;
  }

  void enter_outermost(Identity container) {
    if (in_unit_) {
      container.unit = found_.workload.unit;
      found_.delegate = std::move(found_.workload);
    } else if (!container.container_name.empty()) {
      container.unit = unit_mark(step_.name).value_or("");
    }
    found_.workload = std::move(container);
    found_.container_path = walked_;
  }

  // systemd-nspawn runs its own process in a cgroup named "supervisor", beside the cgroup of the
  // container's processes. So "supervisor" is given the role of the container's monitor, and not of
  // the container itself.
  void note_supervisor() {
    Identity& machine = found_.workload;
    if (step_.name == "supervisor" && machine.unit == step_.parent && !found_.inner &&
        machine.container_id.empty()) {
      machine.role = Role::kMonitor;
    }
  }

  void enter_host_cgroup() {
    Identity& host = found_.workload;
    if (const auto unit = unit_mark(step_.name); unit && !in_daemon_) {
      enter_unit(*unit);
    } else if (host.unit.empty()) {
      host.role = is_group(step_) || !host.pod_qos.empty() ? Role::kGroup : Role::kHost;
      host.workload_key = walked_;
    } else if (!in_daemon_) {
      host.role = is_group(step_) ? Role::kGroup : Role::kHost;
    }
  }

  void enter_unit(std::string_view unit) {
    found_.workload = {{.role = Role::kHost, .unit = std::string(unit)}};
    found_.workload.workload_key = walked_;
    in_daemon_ = !found_.user && is_runtime_daemon(unit);
    if (in_daemon_) return;
    tenant_ = walked_;
    const auto user = found_.user ? std::nullopt : manager_of(unit);
    if (user) found_.user = user;
    in_unit_ = !user;
  }

  std::string_view known_container_;
  Placement found_{.workload = {{.role = Role::kHost}, /*id=*/0, /*workload_key=*/"/"}};
  Step step_;
  std::string walked_;
  // The path of the innermost unit or container so far, which can choose the names below it. It is
  // empty while the host chooses them.
  std::string tenant_;
  Identity pod_;
  bool in_unit_ = false;  // inside a unit, so any container below was made by that unit
  // Inside a runtime's own unit, such as containerd.service. Containers below it count as the
  // host's, and not as nested in that unit.
  bool in_daemon_ = false;
};

}  // namespace

Placement place(std::string_view path, std::string_view known_container) {
  Walk walk(known_container);
  for (const std::string_view name : split(path, '/')) {
    if (!name.empty() && name != ".") walk.descend(name);
  }
  return std::move(walk).finish(path);
}

}  // namespace lockblame::cgroup
