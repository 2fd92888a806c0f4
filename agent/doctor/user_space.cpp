#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

#include "agent/doctor/checks.h"
#include "cgroup/mount.h"

namespace lockblame::agent {
namespace {

using Verdict = bpf::Finding::Verdict;

constexpr std::string_view kJournalSocket = "/run/systemd/journal/socket";

struct Runtime {
  const char* name;
  const char* folder;  // below its root, where it keeps names
};

constexpr std::array<Runtime, 5> kRuntimes{{{"docker", "containers"},
                                            {"podman", "overlay-containers"},
                                            {"containerd", "io.containerd.runtime.v2.task"},
                                            {"cri-o", "overlay-containers"},
                                            {"kubelet", "pods"}}};

struct Survey {
  std::vector<std::string> readable;
  std::vector<std::string> unreadable;
  std::vector<std::string> absent;  // though --runtime-root names them
};

void look_for(const Runtime& runtime, const cgroup::Sources& sources, Survey& survey) {
  const bool moved = sources.runtime_roots.contains(runtime.name);
  for (const auto& root : cgroup::roots_of(sources, runtime.name)) {
    auto place = sources.host_root / root.relative_path();
    if (moved && access(place.c_str(), F_OK) != 0) place = root;
    const std::string found = fmt::format("{} ({})", runtime.name, place.string());
    if (faccessat(AT_FDCWD, (place / runtime.folder).c_str(), R_OK | X_OK, AT_EACCESS) == 0) {
      survey.readable.push_back(found);
    } else if (errno == EACCES) {
      survey.unreadable.push_back(found);
    } else if (moved) {
      survey.absent.push_back(found);
    }
  }
}

// Its socket file outlives it, so only connecting tells.
bool journald_listens() {
  sockaddr_un address{.sun_family = AF_UNIX};
  kJournalSocket.copy(address.sun_path, kJournalSocket.size());
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const int result = connect(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address);
  close(descriptor);
  return result == 0;
}

}  // namespace

bpf::Finding check_cgroups(const std::filesystem::path& host_root) {
  const auto mount = cgroup::find_mount(host_root);
  const std::string trouble = cgroup::blind_spot(mount);
  if (trouble.empty()) return {"cgroups", Verdict::kOk, "cgroup v2 at " + mount.string()};
  const std::size_t end = trouble.find(": ");
  return {"cgroups", Verdict::kLimited, trouble.substr(0, end), trouble.substr(end + 2)};
}

bpf::Finding check_runtimes(const cgroup::Sources& sources) {
  Survey survey;
  for (const Runtime& runtime : kRuntimes) look_for(runtime, sources, survey);
  const auto list = [](const auto& names) { return fmt::to_string(fmt::join(names, ", ")); };
  if (!survey.absent.empty()) {
    return {"runtimes", Verdict::kLimited, "no containers are listed by " + list(survey.absent),
            "give --runtime-root the runtime's data root"};
  }
  if (!survey.unreadable.empty()) {
    return {"runtimes", Verdict::kLimited,
            "may not read " + list(survey.unreadable) + ", so containers show by id",
            "run with sudo, or grant CAP_DAC_READ_SEARCH"};
  }
  if (!survey.readable.empty()) return {"runtimes", Verdict::kOk, "found " + list(survey.readable)};
  return {"runtimes", Verdict::kLimited,
          "no container runtime found; units and cgroups are still named",
          "if this host runs containers, give --host-root or --runtime-root"};
}

bpf::Finding check_journald() {
  if (journald_listens()) {
    return {"journald", Verdict::kOk, fmt::format("{} takes events", kJournalSocket)};
  }
  return {
      "journald", Verdict::kLimited,
      fmt::format("cannot write to {}, so --output journald would deliver nothing", kJournalSocket),
      "use another output, or mount the host's /run/systemd/journal in the container"};
}

}  // namespace lockblame::agent
