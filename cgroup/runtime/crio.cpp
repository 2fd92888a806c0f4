#include "cgroup/runtime/formats.h"
#include "cgroup/runtime/json_strings.h"

namespace lockblame::cgroup {

std::optional<Names> parse_crio(std::string_view json, Labels labels) {
  Names names{.runtime = "cri-o"};
  const bool whole = visit_strings(json, [&](Keys keys, std::string_view value) {
    if (!is_in(keys, {"annotations"})) return;
    if (keys.back() == "io.kubernetes.cri-o.ImageName") names.image = clipped(value);
    read_kubelet_label(names, keys.back(), value);
    keep_label(names, labels, keys.back(), value);
  });
  if (!whole || names.pod.empty()) return {};
  return names;
}

}  // namespace lockblame::cgroup
