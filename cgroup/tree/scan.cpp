#include "cgroup/tree/scan.h"

#include <sys/stat.h>

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

std::optional<struct stat> directory_at(const fs::path& mount, std::string_view path) {
  struct stat info{};
  if (mount.empty() || stat((mount.native() + '/').append(path).c_str(), &info) != 0) return {};
  if (!S_ISDIR(info.st_mode)) return {};
  return info;
}

void add_children(const fs::path& mount, const std::string& path, std::vector<std::string>& paths) {
  std::error_code error;
  for (fs::directory_iterator entry(mount.native() + path, error), end; entry != end;
       entry.increment(error)) {
    if (!entry->is_symlink(error) && entry->is_directory(error)) {
      paths.push_back(path + '/' + entry->path().filename().native());
    }
  }
}

}  // namespace

std::vector<Sighting> scan(const fs::path& mount) {
  std::vector<Sighting> seen;
  for (std::vector<std::string> paths = {""}; !paths.empty();) {
    std::string path = std::move(paths.back());
    paths.pop_back();
    const auto info = directory_at(mount, path);
    if (!info) continue;
    // A directory with a link count of 2 has no subdirectory. Most cgroups are like that, and
    // skipping them saves listing dozens of files in each.
    if (info->st_nlink != 2) add_children(mount, path, paths);
    seen.push_back({info->st_ino, path.empty() ? "/" : std::move(path)});
  }
  return seen;
}

std::optional<Id> id_at(const fs::path& mount, std::string_view path) {
  const auto info = directory_at(mount, path);
  if (!info) return {};
  return info->st_ino;
}

std::optional<std::string> path_in_branch(const fs::path& mount, const Sighting& seen) {
  for (std::size_t at = 0; at != std::string::npos; at = seen.path.find('/', at + 1)) {
    if (id_at(mount, seen.path.substr(at)) == seen.id) return seen.path.substr(at);
  }
  return {};
}

}  // namespace lockblame::cgroup
