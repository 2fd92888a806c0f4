#include "cgroup/sources.h"

#include <stdexcept>

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, std::vector<fs::path>>& usual_roots() {
  static const std::map<std::string, std::vector<fs::path>> roots = {
      {"containerd",
       {"/run/containerd", "/run/k3s/containerd", "/run/k0s/containerd",
        "/var/snap/microk8s/common/run/containerd"}},
      {"containerd-data",
       {"/var/lib/containerd", "/var/lib/rancher/k3s/agent/containerd",
        "/var/lib/rancher/rke2/agent/containerd", "/var/lib/k0s/containerd",
        "/var/snap/microk8s/common/var/lib/containerd"}},
      {"cri-o", {"/run/containers/storage"}},
      {"docker", {"/var/lib/docker", "/var/snap/docker/common/var-lib-docker"}},
      {"kubelet", {"/var/log"}},
      {"podman", {"/var/lib/containers/storage", "/run/containers/storage"}},
  };
  return roots;
}

}  // namespace

void check(const Sources& sources) {
  std::error_code error;
  if (!fs::is_directory(sources.host_root, error)) {
    throw std::invalid_argument("host root '" + sources.host_root.string() +
                                "': " + (error ? error.message() : "not a directory"));
  }
  for (const auto& [runtime, root] : sources.runtime_roots) {
    if (!usual_roots().contains(runtime)) {
      throw std::invalid_argument(
          "unknown runtime '" + runtime +
          "': use docker, podman, containerd, containerd-data, cri-o or kubelet");
    }
  }
}

std::vector<fs::path> roots_of(const Sources& sources, const std::string& runtime) {
  const auto moved = sources.runtime_roots.find(runtime);
  if (moved != sources.runtime_roots.end()) return {moved->second};
  return usual_roots().at(runtime);
}

}  // namespace lockblame::cgroup
