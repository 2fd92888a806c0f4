#include "output/analysis/advice/controls.h"

#include <fmt/format.h>

#include "output/event/text.h"

namespace lockblame::analysis {
namespace {

// What one resource setting is called as a cgroup file, a systemd directive, a field of a
// Kubernetes pod, and an option of Docker or Podman. A name is empty if that tool has no such
// setting.
struct ControlNames {
  std::string_view file;
  std::string_view of_a_unit;
  std::string_view of_a_pod;
  std::string_view of_a_container;
};

// The rows are in the order of the enum Control. A pod has no field for memory.high, so that row
// names the memory limit, from which the kubelet calculates it.
constexpr std::array<ControlNames, 6> kControlNames{{
    {"cpu.max", "`CPUQuota=`", "resources.limits.cpu", "--cpus"},
    {"cpu.weight", "`CPUWeight=`", "resources.requests.cpu", "--cpu-shares"},
    {"cpuset.cpus", "`AllowedCPUs=`", "", "--cpuset-cpus"},
    {"memory.max", "`MemoryMax=`", "resources.limits.memory", "--memory"},
    {"memory.high", "`MemoryHigh=`", "resources.limits.memory", ""},
    {"io.max",
     "`IOReadBandwidthMax=`, `IOWriteBandwidthMax=`, `IOReadIOPSMax=` or `IOWriteIOPSMax=`", "",
     ""},
}};

// Tenants choose the names of their containers and cgroups. Each name is cut to 200 bytes, so that
// a very long one cannot make the message so long that the advice after it is cut off.
std::string brief(std::string_view name) {
  return event::shorten(event::as_text(name), 200);
}

std::string pod_in_words(const event::Workload& workload) {
  const std::string pod = workload.pod_name.empty()
                              ? workload.pod_uid
                              : workload.k8s_namespace + '/' + workload.pod_name;
  if (workload.k8s_container.empty()) return "the pod " + brief(pod);
  return fmt::format("the container {} in the pod {}", brief(workload.k8s_container), brief(pod));
}

}  // namespace

std::string control_in_words(Control control, const event::Workload& workload) {
  const ControlNames& names = kControlNames.at(static_cast<std::size_t>(control));
  const std::string& path = workload.cgroup_path;
  const std::string folder = path.substr(path.rfind('/') + 1);
  if (!workload.pod_uid.empty() || !workload.pod_name.empty()) {
    if (!names.of_a_pod.empty())
      return fmt::format("`{}` of {}", names.of_a_pod, pod_in_words(workload));
  } else if (workload.runtime == "docker" || workload.runtime == "podman") {
    if (!names.of_a_container.empty()) {
      return fmt::format("`{}` of the container {} (`{} update`)", names.of_a_container,
                         brief(workload.name), workload.runtime);
    }
  } else if (folder.ends_with(".service") || folder.ends_with(".slice") ||
             folder.ends_with(".scope")) {
    return fmt::format("{} of {} (`systemctl set-property`)", names.of_a_unit, brief(folder));
  }
  if (path.size() <= 1) return fmt::format("`{}` of a cgroup that holds those tasks", names.file);
  return fmt::format("`/sys/fs/cgroup{}/{}`", brief(path), names.file);
}

}  // namespace lockblame::analysis
