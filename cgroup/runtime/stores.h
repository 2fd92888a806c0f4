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

// The runtimes' files of the host, or of one user, at about one moment: what lists many
// containers is read once.
class Stores {
 public:
  Stores(const Sources& sources, std::optional<std::uint32_t> user);

  std::optional<RuntimeNames> docker(const std::string& id);
  std::optional<RuntimeNames> podman(const std::string& id);
  std::optional<RuntimeNames> containerd(const std::string& id);
  std::optional<RuntimeNames> containerd_task(const std::string& space, const std::string& id);
  std::optional<RuntimeNames> crio(const std::string& id);
  // What the sandbox of a container's pod tells: the pod's labels, and the marks of its owner.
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
