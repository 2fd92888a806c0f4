#include "cgroup/runtime/roots.h"

#include <pwd.h>

#include <array>

#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> own_home(std::uint32_t user) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(user, &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return {};
  return found->pw_dir;
}

// A sidecar's own user database is not the host's.
std::optional<fs::path> listed_home(const Folder& host, std::uint32_t user) {
  const std::string users = host.read("etc/passwd").value_or("");
  for (const std::string_view line : split(users, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() == 7 && fields[2] == std::to_string(user)) return fields[5];
  }
  return {};
}

}  // namespace

std::vector<Folder> open_roots(const Sources& sources, const std::string& runtime) {
  const auto host = Folder::root(sources.host_root);
  std::vector<Folder> roots;
  for (const fs::path& path : roots_of(sources, runtime)) {
    auto root = host && path.is_absolute() ? host->below(path) : std::nullopt;
    // A moved root may be mounted apart from the rest of the host.
    if (!root && sources.runtime_roots.contains(runtime)) root = Folder::root(path);
    if (root) roots.push_back(std::move(*root));
  }
  return roots;
}

std::vector<Folder> open_user_roots(const Sources& sources, const std::string& runtime,
                                    std::uint32_t user) {
  const auto host = Folder::root(sources.host_root);
  if (!host || (runtime != "docker" && runtime != "podman")) return {};
  const auto path = sources.host_root == "/" ? own_home(user) : listed_home(*host, user);
  const auto home = path ? host->home(*path) : std::nullopt;
  if (!home) return {};
  const auto root =
      home->below(runtime == "docker" ? ".local/share/docker" : ".local/share/containers/storage");
  if (!root) return {};
  return {*root};
}

}  // namespace lockblame::cgroup
