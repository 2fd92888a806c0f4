#include "cgroup/runtime/roots.h"

#include <pwd.h>

#include <array>
#include <charconv>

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

// Finds a user's home folder in the host's /etc/passwd. When the agent runs in a container,
// getpwuid_r() would read the container's users and not the host's.
std::optional<fs::path> listed_home(const Folder& host, std::uint32_t user) {
  const std::string users = host.read("etc/passwd").value_or("");
  for (const std::string_view line : split(users, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() == 7 && fields[2] == std::to_string(user)) return fields[5];
  }
  return {};
}

void add_remapped_roots(const Folder& root, std::vector<Folder>& roots) {
  for (const std::string& name : root.list(".")) {
    if (!is_remapped_root(name)) continue;
    if (auto remapped = root.below(name)) roots.push_back(std::move(*remapped));
  }
}

}  // namespace

bool is_remapped_root(const std::string& name) {
  const auto ids = split(name, '.');
  return ids.size() == 2 && is_number(ids[0]) && is_number(ids[1]);
}

std::vector<std::uint32_t> listed_users(const Sources& sources) {
  const auto host = Folder::root(sources.host_root);
  const std::string lines = host ? host->read("etc/passwd").value_or("") : "";
  std::vector<std::uint32_t> users;
  for (const std::string_view line : split(lines, '\n')) {
    const auto fields = split(line, ':');
    std::uint32_t user = 0;
    if (fields.size() == 7) std::from_chars(fields[2].begin(), fields[2].end(), user);
    if (user != 0) users.push_back(user);
  }
  return users;
}

std::vector<Folder> open_roots(const Sources& sources, const std::string& runtime) {
  const auto host = Folder::root(sources.host_root);
  std::vector<Folder> roots;
  for (const fs::path& path : roots_of(sources, runtime)) {
    auto root = host && path.is_absolute() ? host->below(path) : std::nullopt;
    // If the user gave this runtime's folder, it may be mounted into the agent's container by
    // itself, and not below --host-root. So the path is also tried without that prefix.
    if (!root && sources.runtime_roots.contains(runtime)) root = Folder::root(path);
    if (!root) continue;
    roots.push_back(*root);
    if (runtime == "docker") add_remapped_roots(*root, roots);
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
