#include "cgroup/layout/words.h"
#include "cgroup/runtime/formats.h"
#include "cgroup/runtime/json_strings.h"

namespace lockblame::cgroup {

std::optional<RuntimeNames> parse_docker(std::string_view json, LabelKeys labels) {
  RuntimeNames names{.runtime = "docker"};
  const bool whole = visit_strings(json, [&](Keys keys, std::string_view value) {
    if (is(keys, {"Name"})) names.container = clipped(between("/", value).value_or(value));
    if (is(keys, {"Config", "Image"})) names.image = clipped(value);
    if (is_in(keys, {"Config", "Labels"})) {
      read_kubelet_label(names, keys.back(), value);
      keep_label(names, labels, keys.back(), value);
    }
  });
  if (!whole || names.container.empty()) return {};
  return names;
}

}  // namespace lockblame::cgroup
