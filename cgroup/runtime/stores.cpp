#include "cgroup/runtime/stores.h"

#include <unistd.h>

#include "cgroup/layout/words.h"
#include "cgroup/runtime/bolt.h"
#include "cgroup/runtime/roots.h"

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

constexpr const char* kContainerdTasks = "io.containerd.runtime.v2.task";

using Parser = std::optional<RuntimeNames> (*)(std::string_view, LabelKeys);

std::optional<RuntimeNames> read_first(std::span<const Folder> roots, const fs::path& file,
                                       Parser parse, LabelKeys labels) {
  for (const Folder& root : roots) {
    const auto text = root.read(file);
    if (auto names = text ? parse(*text, labels) : std::nullopt) return names;
  }
  return {};
}

std::optional<RuntimeNames> entry(const NamesById& list, const std::string& id) {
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

std::optional<RuntimeNames> Stores::docker(const std::string& id) {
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

std::optional<RuntimeNames> Stores::podman(const std::string& id) {
  for (const PodmanStore& store : podman_stores()) {
    auto names = entry(store.containers, id);
    if (!names) continue;
    // With --transient-store, Podman keeps the list of containers and their config.json files in
    // different storage folders, one under /run and one under /var/lib. So all are searched.
    std::vector<Folder> folders;
    for (const PodmanStore& each : podman_stores()) folders.push_back(each.folder);
    if (auto spec = read_first(folders, fs::path(id) / "userdata/config.json", parse_podman_spec,
                               sources_.labels)) {
      names->cgroup = std::move(spec->cgroup);
      names->labels = std::move(spec->labels);
    }
    return names;
  }
  return {};
}

std::optional<RuntimeNames> Stores::containerd_task(const std::string& space,
                                                    const std::string& id) {
  return read_first(roots("containerd"), fs::path(kContainerdTasks) / space / id / "config.json",
                    parse_containerd, sources_.labels);
}

std::optional<RuntimeNames> Stores::containerd(const std::string& id) {
  for (const Folder& root : roots("containerd")) {
    for (const std::string& space : root.list(kContainerdTasks)) {
      if (space == "moby") continue;  // Docker's containers are named from Docker's files
      if (auto names = containerd_task(space, id)) return names;
    }
  }
  return {};
}

std::optional<RuntimeNames> Stores::crio(const std::string& id) {
  for (const char* driver : kDriverFolders) {
    const fs::path file = fs::path(driver) / id / "userdata/config.json";
    if (auto names = read_first(roots("cri-o"), file, parse_crio, sources_.labels)) return names;
  }
  return {};
}

std::optional<RuntimeNames> Stores::containerd_sandbox(const std::string& id) {
  for (const Folder& root : roots("containerd-data")) {
    const Descriptor file = root.regular_file("io.containerd.metadata.v1.bolt/meta.db");
    const ReadAt read = [&file](std::uint64_t offset, std::size_t size) {
      std::string bytes(size, '\0');
      bytes.resize(std::max(pread(file.get(), bytes.data(), size, static_cast<off_t>(offset)), 0L));
      return bytes;
    };
    const auto labels = read_bucket(read, {"v1", "k8s.io", "containers", id, "labels"});
    if (!labels) continue;
    RuntimeNames names;
    for (const auto& [key, value] : *labels) {
      read_kubelet_label(names, key, value);
      keep_label(names, sources_.labels, key, value);
    }
    return names;
  }
  return {};
}

std::optional<RuntimeNames> Stores::sandbox_of(const RuntimeNames& container) {
  const std::string& id = container.sandbox_id;
  if (container.sandbox && container.runtime != "containerd") return container;
  if (!is_container_id(id)) return {};
  auto sandbox = container.runtime == "containerd" ? containerd_sandbox(id)
                 : container.runtime == "cri-o"    ? crio(id)
                                                   : docker(id);
  return sandbox && sandbox->pod_uid == container.pod_uid ? sandbox : std::nullopt;
}

std::vector<std::string> Stores::kubelet_logs(const char* folder) {
  const std::vector<Folder>& logs = roots("kubelet");
  return logs.empty() ? std::vector<std::string>() : logs.front().list(folder);
}

std::optional<RuntimeNames> Stores::kubelet_container(const std::string& id) {
  if (!container_logs_) container_logs_ = parse_container_logs(kubelet_logs("containers"));
  // The kubelet cuts the name of a container's log link to 255 bytes. The id comes last in that
  // name and may have been cut short, so try ever shorter prefixes of it.
  constexpr std::size_t kShortestId = 12;
  for (std::size_t size = id.size(); size >= kShortestId; --size) {
    if (auto names = entry(*container_logs_, id.substr(0, size))) return names;
  }
  return {};
}

// Finds a pod's names from the name of its log folder. If /var/log/pods cannot be listed, the
// folders' names are taken from the targets of the links in /var/log/containers, which point into
// those folders.
std::optional<RuntimeNames> Stores::kubelet_pod(const std::string& uid) {
  if (!pod_logs_) {
    std::vector<std::string> folders = kubelet_logs("pods");
    for (const std::string& link :
         folders.empty() ? kubelet_logs("containers") : std::vector<std::string>()) {
      const fs::path log = roots("kubelet").front().link_target(fs::path("containers") / link);
      folders.push_back(log.parent_path().parent_path().filename());
    }
    pod_logs_ = parse_pod_logs(folders);
  }
  return entry(*pod_logs_, uid);
}

}  // namespace lockblame::cgroup
