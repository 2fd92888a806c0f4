// Feeds any bytes to the parsers of container runtimes' files. No parser may throw, keep a label
// that was not asked for, or keep a name longer than kMaxValueBytes.
#include <cstdint>
#include <cstdlib>

#include "cgroup/runtime/formats.h"

namespace lockblame::cgroup {
namespace {

void check(const RuntimeNames& names) {
  if (names.labels.size() != names.labels.count("team")) std::abort();
  for (const std::string& name : {names.container, names.image, names.pod, names.k8s_container}) {
    if (name.size() > kMaxValueBytes) std::abort();
  }
}

void parse_as_each(const std::string& text) {
  const std::vector<std::string> labels = {"team"};
  for (const auto parse : {parse_docker, parse_podman_spec, parse_containerd, parse_crio}) {
    if (const auto names = parse(text, labels)) check(*names);
  }
  const std::vector<std::string> file_names = {text.substr(0, 255)};
  for (const NamesById& list :
       {parse_podman_list(text), parse_container_logs(file_names), parse_pod_logs(file_names)}) {
    for (const auto& [id, names] : list) check(names);
  }
}

}  // namespace
}  // namespace lockblame::cgroup

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lockblame::cgroup::parse_as_each({data, data + size});
  return 0;
}
