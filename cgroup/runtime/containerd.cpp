#include "cgroup/runtime/formats.h"
#include "cgroup/runtime/json_strings.h"

namespace lockblame::cgroup {
namespace {

void read_annotation(RuntimeNames& names, std::string_view key, std::string_view value) {
  if (key == "nerdctl/name") names.container = value;
  if (key == "io.kubernetes.cri.container-name") names.k8s_container = value;
  if (key == "io.kubernetes.cri.container-type") names.sandbox = value == "sandbox";
  if (key == "io.kubernetes.cri.image-name") names.image = value;
  if (key == "io.kubernetes.cri.sandbox-id") names.sandbox_id = value;
  if (key == "io.kubernetes.cri.sandbox-name") names.pod = value;
  if (key == "io.kubernetes.cri.sandbox-namespace") names.k8s_namespace = value;
  if (key == "io.kubernetes.cri.sandbox-uid") names.pod_uid = value;
}

}  // namespace

std::optional<RuntimeNames> parse_containerd(std::string_view json, LabelKeys labels) {
  RuntimeNames names{.runtime = "containerd"};
  const bool whole = visit_strings(json, [&](Keys keys, std::string_view value) {
    if (is(keys, {"linux", "cgroupsPath"})) names.cgroup = value;
    if (is_in(keys, {"annotations"})) {
      read_annotation(names, keys.back(), clipped(value));
      keep_label(names, labels, keys.back(), value);
    }
  });
  if (!whole) return {};
  return names;
}

}  // namespace lockblame::cgroup
