#include "cgroup/runtime/stores.h"

#include <array>

#include "cgroup/runtime/roots.h"

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

constexpr const char* kContainerdTasks = "io.containerd.runtime.v2.task";

// Podman and CRI-O keep containers in a folder named after the storage driver.
constexpr std::array kDriverFolders = {"overlay-containers", "vfs-containers", "btrfs-containers",
                                       "zfs-containers"};

using Parser = std::optional<Names> (*)(std::string_view, Labels);

std::optional<Names> read_first(std::span<const Folder> roots, const fs::path& file, Parser parse,
                                Labels labels) {
  for (const Folder& root : roots) {
    const auto text = root.read(file);
    if (auto names = text ? parse(*text, labels) : std::nullopt) return names;
  }
  return {};
}

std::optional<Names> entry(const NamesById& list, const std::string& id) {
  const auto found = list.find(id);
  if (found == list.end()) return {};
  return found->second;
}

}  // namespace

Stores::Stores(const Sources& sources, std::optional<std::uint32_t> user)
    : sources_(sources), user_(user) {}

const std::vector<Folder>& Stores::roots(const std::string& runtime) {
  const auto [found, is_new] = roots_.try_emplace(runtime);
  if (is_new) {
    found->second =
        user_ ? open_user_roots(sources_, runtime, *user_) : open_roots(sources_, runtime);
  }
  return found->second;
}

std::optional<Names> Stores::docker(const std::string& id) {
  return read_first(roots("docker"), fs::path("containers") / id / "config.v2.json", parse_docker,
                    sources_.labels);
}

const std::vector<Stores::PodmanStore>& Stores::podman_stores() {
  if (podman_) return *podman_;
  podman_.emplace();
  for (const Folder& root : roots("podman")) {
    for (const char* driver : kDriverFolders) {
      const auto folder = root.below(driver);
      if (!folder) continue;
      for (const char* list : {"containers.json", "volatile-containers.json"}) {
        podman_->push_back({*folder, parse_podman_list(folder->read(list).value_or(""))});
      }
    }
  }
  return *podman_;
}

std::optional<Names> Stores::podman(const std::string& id) {
  for (const PodmanStore& store : podman_stores()) {
    auto names = entry(store.containers, id);
    if (!names) continue;
    if (auto spec = read_first({&store.folder, 1}, fs::path(id) / "userdata/config.json",
                               parse_podman_spec, sources_.labels)) {
      names->cgroup = std::move(spec->cgroup);
      names->labels = std::move(spec->labels);
    }
    return names;
  }
  return {};
}

std::optional<Names> Stores::containerd_task(const std::string& space, const std::string& id) {
  return read_first(roots("containerd"), fs::path(kContainerdTasks) / space / id / "config.json",
                    parse_containerd, sources_.labels);
}

std::optional<Names> Stores::containerd(const std::string& id) {
  for (const Folder& root : roots("containerd")) {
    for (const std::string& space : root.list(kContainerdTasks)) {
      if (space == "moby") continue;  // Docker's, which has the names itself
      if (auto names = containerd_task(space, id)) return names;
    }
  }
  return {};
}

std::optional<Names> Stores::crio(const std::string& id) {
  for (const char* driver : kDriverFolders) {
    const fs::path file = fs::path(driver) / id / "userdata/config.json";
    if (auto names = read_first(roots("cri-o"), file, parse_crio, sources_.labels)) return names;
  }
  return {};
}

std::vector<std::string> Stores::kubelet_logs(const char* folder) {
  const std::vector<Folder>& logs = roots("kubelet");
  return logs.empty() ? std::vector<std::string>() : logs.front().list(folder);
}

std::optional<Names> Stores::kubelet_container(const std::string& id) {
  if (!container_logs_) container_logs_ = parse_container_logs(kubelet_logs("containers"));
  return entry(*container_logs_, id);
}

std::optional<Names> Stores::kubelet_pod(const std::string& uid) {
  if (!pod_logs_) pod_logs_ = parse_pod_logs(kubelet_logs("pods"));
  return entry(*pod_logs_, uid);
}

}  // namespace lockblame::cgroup
