#include "cgroup/layout/words.h"
#include "cgroup/runtime/formats.h"

namespace lockblame::cgroup {

void read_kubelet_label(RuntimeNames& names, std::string_view key, std::string_view value) {
  if (key == "io.kubernetes.pod.namespace") names.k8s_namespace = clipped(value);
  if (key == "io.kubernetes.pod.name") names.pod = clipped(value);
  if (key == "io.kubernetes.pod.uid") names.pod_uid = clipped(value);
  if (key == "io.kubernetes.sandbox.id") names.sandbox_id = clipped(value);
  names.owner_marks.read(key, clipped(value));
  if (key == "io.kubernetes.container.name") {
    names.sandbox = value == "POD";
    names.k8s_container = names.sandbox ? "" : clipped(value);
  }
}

// Each file is named POD_NAMESPACE_CONTAINER-ID.log. Kubernetes allows no underscore in these
// names, so it is safe to split at underscores.
NamesById parse_container_logs(const std::vector<std::string>& files) {
  NamesById found;
  for (const std::string& file : files) {
    const auto parts = split(between("", file, ".log").value_or(""), '_');
    const std::size_t dash = parts.back().rfind('-');
    if (parts.size() != 3 || dash == std::string_view::npos) continue;
    found.emplace(parts[2].substr(dash + 1),
                  RuntimeNames{.k8s_namespace = std::string(parts[1]),
                               .pod = std::string(parts[0]),
                               .k8s_container = std::string(parts[2].substr(0, dash))});
  }
  return found;
}

// Each folder is named NAMESPACE_POD_UID.
NamesById parse_pod_logs(const std::vector<std::string>& files) {
  NamesById found;
  for (const std::string& file : files) {
    const auto parts = split(file, '_');
    if (parts.size() != 3) continue;
    found.emplace(parts[2], RuntimeNames{.k8s_namespace = std::string(parts[0]),
                                         .pod = std::string(parts[1])});
  }
  return found;
}

}  // namespace lockblame::cgroup
