#include "cgroup/mount.h"

#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;

bool is_cgroup2(const fs::path& path) {
  struct statfs info{};
  return statfs(path.c_str(), &info) == 0 && info.f_type == CGROUP2_SUPER_MAGIC;
}

fs::path first_own_mount() {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "re"),
                                                    endmntent);
  mntent entry{};
  std::array<char, 8192> line{};
  while (table && getmntent_r(table.get(), &entry, line.data(), line.size()) != nullptr) {
    if (entry.mnt_type == std::string_view("cgroup2") && is_cgroup2(entry.mnt_dir)) {
      return entry.mnt_dir;
    }
  }
  return {};
}

// Makes a path relative to the root of the cgroup tree. When the agent runs in a container, a user
// may start the path with the host's mount point or with the container's, so either prefix is
// removed.
fs::path from_tree_root(const fs::path& mount, const fs::path& path) {
  for (const fs::path& prefix : {mount, {"/sys/fs/cgroup/unified"}, {"/sys/fs/cgroup"}}) {
    const bool under = std::ranges::mismatch(prefix, path).in1 == prefix.end();
    if (under && !prefix.empty()) return path.lexically_relative(prefix);
  }
  return path.relative_path();
}

}  // namespace

fs::path find_mount(const fs::path& host_root) {
  for (const char* place : {"sys/fs/cgroup", "sys/fs/cgroup/unified"}) {
    if (is_cgroup2(host_root / place)) return fs::absolute(host_root / place).lexically_normal();
  }
  return first_own_mount();
}

bool is_branch(const fs::path& mount) {
  struct stat info{};
  return stat(mount.c_str(), &info) == 0 && info.st_ino != kRootId;
}

bool root_is_shared(const fs::path& mount) {
  return mount.filename() != "cgroup";
}

std::string blind_spot(const fs::path& mount) {
  if (mount.empty()) {
    return "no cgroup v2 tree is mounted, so workloads cannot be told apart: "
           "boot with systemd.unified_cgroup_hierarchy=1";
  }
  if (is_branch(mount)) {
    return "only a branch of the cgroup tree is visible, so workloads outside it have no names: "
           "mount the host's /sys/fs/cgroup below --host-root";
  }
  if (mount.filename() == "unified") {
    return "containers that use only cgroup v1 count as the root cgroup: "
           "boot with systemd.unified_cgroup_hierarchy=1";
  }
  return {};
}

std::string tree_path(const fs::path& mount, std::string_view path) {
  std::string below = from_tree_root(mount, path).lexically_normal();
  if (below.ends_with('/')) below.pop_back();
  return below == "." ? "/" : '/' + below;
}

Id resolve(const fs::path& mount, std::string_view path, bool may_come_later) {
  const auto refuse = [&](const std::string& why) {
    return std::invalid_argument("cgroup '" + std::string(path) + "': " + why);
  };
  if (mount.empty()) throw refuse("no cgroup v2 tree is mounted");
  const std::string below = tree_path(mount, path);
  if (path.empty() || leaves_tree(below)) throw refuse("not below " + mount.string());
  struct stat info{};
  if (stat((mount.native() + below).c_str(), &info) != 0) {
    if (may_come_later && errno == ENOENT) return 0;
    throw refuse(std::generic_category().message(errno) + " below " + mount.string());
  }
  if (!S_ISDIR(info.st_mode)) throw refuse("a file, not a cgroup");
  return info.st_ino;
}

}  // namespace lockblame::cgroup
