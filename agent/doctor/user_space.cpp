#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "agent/doctor/checks.h"
#include "cgroup/mount.h"
#include "cgroup/runtime/roots.h"
#include "cgroup/runtime/stores.h"

namespace lockblame::agent {
namespace {

using Severity = bpf::CheckResult::Severity;

constexpr std::string_view kJournalSocket = "/run/systemd/journal/socket";

namespace fs = std::filesystem;

struct Runtime {
  const char* name;
  // Paths below the runtime's data root. If any exists, the runtime really does keep its
  // containers' metadata in that root.
  std::vector<fs::path> signs;
};

std::vector<Runtime> all_runtimes() {
  Runtime podman{"podman"};
  Runtime crio{"cri-o"};
  for (const fs::path driver : cgroup::kDriverFolders) {
    podman.signs.push_back(driver);
    crio.signs.push_back(driver);
  }
  return {{"docker", {"containers"}},
          podman,
          {"containerd", {"io.containerd.runtime.v2.task"}},
          {"containerd-data", {"io.containerd.metadata.v1.bolt/meta.db"}},
          crio,
          {"kubelet", {"pods", "containers"}}};
}

struct RuntimeFolders {
  std::vector<std::string> readable;
  std::vector<std::string> unreadable;
  std::vector<std::string> absent;  // given with --runtime-root, but no data was found there
};

// Adds `place` to the readable or unreadable folders. Returns false if the runtime has no data
// there.
bool look_in(const fs::path& place, const Runtime& runtime, RuntimeFolders& folders) {
  for (const fs::path& sign : runtime.signs) {
    const bool is_readable = faccessat(AT_FDCWD, (place / sign).c_str(), R_OK, AT_EACCESS) == 0;
    if (!is_readable && errno != EACCES) continue;
    // An empty io.containerd.runtime.v2.task folder does not show that containerd uses this root.
    // Kubernetes creates the folder in order to mount it into the agent's pod, even on a host where
    // containerd keeps its state elsewhere.
    std::error_code unreadable;
    if (sign.extension() == ".task" && fs::is_empty(place / sign, unreadable)) continue;
    (is_readable ? folders.readable : folders.unreadable)
        .push_back(fmt::format("{} ({})", runtime.name, place.string()));
    return true;
  }
  return false;
}

void look_for(const Runtime& runtime, const cgroup::Sources& sources, RuntimeFolders& folders) {
  const bool moved = sources.runtime_roots.contains(runtime.name);
  for (const auto& root : cgroup::roots_of(sources, runtime.name)) {
    auto place = sources.host_root / root.relative_path();
    if (moved && access(place.c_str(), F_OK) != 0) place = root;
    bool found = look_in(place, runtime, folders);
    std::error_code absent;
    for (const auto& inner : fs::directory_iterator(place, absent)) {
      if (runtime.name == std::string_view("docker") &&
          cgroup::is_remapped_root(inner.path().filename()))
        found |= look_in(inner, runtime, folders);
    }
    if (!found && moved)
      folders.absent.push_back(fmt::format("{} ({})", runtime.name, place.string()));
  }
}

// Lists only the rootless runtimes that can be read. A home folder that cannot be entered is not
// reported as unreadable, since it may hold no runtime at all.
void look_for_rootless(const cgroup::Sources& sources, RuntimeFolders& folders) {
  for (const std::uint32_t user : cgroup::listed_users(sources)) {
    for (const char* runtime : {"docker", "podman"}) {
      if (!cgroup::open_user_roots(sources, runtime, user).empty())
        folders.readable.push_back(fmt::format("rootless {} (user {})", runtime, user));
    }
  }
}

// The socket file remains after journald has stopped, so the only real test is to connect.
bool journald_listens() {
  sockaddr_un address{.sun_family = AF_UNIX};
  kJournalSocket.copy(address.sun_path, kJournalSocket.size());
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const int result = connect(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address);
  close(descriptor);
  return result == 0;
}

}  // namespace

bpf::CheckResult check_cgroups(const std::filesystem::path& host_root) {
  const auto mount = cgroup::find_mount(host_root);
  const std::string trouble = cgroup::blind_spot(mount);
  if (trouble.empty()) return {"cgroups", Severity::kOk, "cgroup v2 at " + mount.string()};
  const std::size_t end = trouble.find(": ");
  return {"cgroups", Severity::kLimited, trouble.substr(0, end), trouble.substr(end + 2)};
}

bpf::CheckResult check_runtimes(const cgroup::Sources& sources) {
  RuntimeFolders folders;
  for (const Runtime& runtime : all_runtimes()) look_for(runtime, sources, folders);
  look_for_rootless(sources, folders);
  const auto list = [](const auto& names) { return fmt::to_string(fmt::join(names, ", ")); };
  if (!folders.absent.empty()) {
    return {"runtimes", Severity::kLimited, "no containers are listed by " + list(folders.absent),
            "give --runtime-root the runtime's data root"};
  }
  if (!folders.unreadable.empty()) {
    return {"runtimes", Severity::kLimited,
            "may not read " + list(folders.unreadable) + ", so containers show by id",
            "run with sudo, or grant CAP_DAC_READ_SEARCH"};
  }
  if (!folders.readable.empty())
    return {"runtimes", Severity::kOk, "found " + list(folders.readable)};
  return {"runtimes", Severity::kLimited,
          "no container runtime found; units and cgroups are still named",
          "if this host runs containers, give --host-root or --runtime-root"};
}

bpf::CheckResult check_journald() {
  if (journald_listens()) {
    return {"journald", Severity::kOk, fmt::format("{} takes events", kJournalSocket)};
  }
  return {
      "journald", Severity::kLimited,
      fmt::format("cannot write to {}, so --output journald would deliver nothing", kJournalSocket),
      "use another output, or mount the host's /run/systemd/journal in the container"};
}

}  // namespace lockblame::agent
