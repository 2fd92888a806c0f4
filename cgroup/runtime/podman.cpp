#include "cgroup/runtime/formats.h"
#include "cgroup/runtime/json_strings.h"

namespace lockblame::cgroup {
namespace {

// Podman's metadata is JSON inside a string. Only the image is taken from it, because the
// metadata's "name" is not updated when the container is renamed.
std::string image_in(std::string_view metadata) {
  std::string image;
  visit_strings(metadata, [&](Keys keys, std::string_view value) {
    if (is(keys, {"image-name"})) image = clipped(value);
  });
  return image;
}

}  // namespace

NamesById parse_podman_list(std::string_view json) {
  NamesById list;
  std::string index;
  std::string id;
  RuntimeNames names;
  const auto finish_entry = [&] {
    names.runtime = "podman";
    if (!id.empty() && !names.container.empty()) list.emplace(id, std::move(names));
    id.clear();
    names = {};
  };
  const bool whole = visit_strings(json, [&](Keys keys, std::string_view value) {
    if (keys.empty()) return;
    if (keys.front() != index) finish_entry();
    index = keys.front();
    if (is(keys, {index, "id"})) id = clipped(value);
    if (is(keys, {index, "names", "0"})) names.container = clipped(value);
    if (is(keys, {index, "metadata"})) names.image = image_in(value);
  });
  finish_entry();
  if (!whole) list.clear();
  return list;
}

std::optional<RuntimeNames> parse_podman_spec(std::string_view json, LabelKeys labels) {
  RuntimeNames names{.runtime = "podman"};
  const bool whole = visit_strings(json, [&](Keys keys, std::string_view value) {
    if (is(keys, {"linux", "cgroupsPath"})) names.cgroup = value;
    if (is_in(keys, {"annotations"})) keep_label(names, labels, keys.back(), value);
  });
  if (!whole) return {};
  return names;
}

}  // namespace lockblame::cgroup
