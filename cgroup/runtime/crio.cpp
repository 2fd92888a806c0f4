#include "cgroup/runtime/formats.h"
#include "cgroup/runtime/json_strings.h"

namespace lockblame::cgroup {

std::optional<RuntimeNames> parse_crio(std::string_view json, LabelKeys labels) {
  RuntimeNames names{.runtime = "cri-o"};
  const auto read_label = [&](Keys keys, std::string_view value) {
    if (keys.empty()) return;
    read_kubelet_label(names, keys.back(), value);
    keep_label(names, labels, keys.back(), value);
  };
  std::string kubelet_labels;
  std::string asked_image;
  const bool whole = visit_strings(json, [&](Keys keys, std::string_view value) {
    if (!is_in(keys, {"annotations"})) return;
    if (keys.back() == "io.kubernetes.cri-o.ImageName") names.image = clipped(value);
    if (keys.back() == "io.kubernetes.cri-o.Image") asked_image = clipped(value);
    if (keys.back() == "io.kubernetes.cri-o.SandboxID") names.sandbox_id = clipped(value);
    if (keys.back() == "io.kubernetes.cri-o.Labels") kubelet_labels = value;
    read_label(keys, value);
  });
  if (names.image.empty()) names.image = asked_image;
  // A pod's author can add annotations with the same keys as the kubelet's labels. The kubelet's
  // real labels are read last, so that they override those.
  visit_strings(kubelet_labels, read_label);
  if (!whole || names.pod.empty()) return {};
  return names;
}

}  // namespace lockblame::cgroup
