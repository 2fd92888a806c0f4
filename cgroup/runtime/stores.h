#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cgroup/runtime/folder.h"
#include "cgroup/runtime/formats.h"
#include "cgroup/sources.h"

namespace lockblame::cgroup {

// Podman and CRI-O keep containers in a folder named after the storage driver.
inline constexpr std::array kDriverFolders = {"overlay-containers", "vfs-containers",
                                              "btrfs-containers", "zfs-containers"};

// Looks up names in the runtimes' files, either the host's or those of one user. A file or folder
// that lists many containers is read once and cached, so a Stores should be kept only briefly.
class Stores {
 public:
  Stores(const Sources& sources, std::optional<std::uint32_t> user);

  std::optional<RuntimeNames> docker(const std::string& id);
  std::optional<RuntimeNames> podman(const std::string& id);
  std::optional<RuntimeNames> containerd(const std::string& id);
  std::optional<RuntimeNames> containerd_task(const std::string& space, const std::string& id);
  std::optional<RuntimeNames> crio(const std::string& id);
  // Reads the sandbox of a container's pod. The sandbox has the pod's labels, including those that
  // show which controller owns the pod.
  std::optional<RuntimeNames> sandbox_of(const RuntimeNames& container);
  std::optional<RuntimeNames> kubelet_container(const std::string& id);
  std::optional<RuntimeNames> kubelet_pod(const std::string& uid);

 private:
  struct PodmanStore {
    Folder folder;
    NamesById containers;
  };

  const std::vector<Folder>& roots(const std::string& runtime);
  const std::vector<PodmanStore>& podman_stores();
  std::optional<RuntimeNames> containerd_sandbox(const std::string& id);
  std::vector<std::string> kubelet_logs(const char* folder);

  const Sources& sources_;
  std::optional<std::uint32_t> user_;
  std::map<std::string, std::vector<Folder>> roots_;
  std::optional<std::vector<PodmanStore>> podman_;
  std::optional<NamesById> container_logs_;
  std::optional<NamesById> pod_logs_;
};

}  // namespace lockblame::cgroup
