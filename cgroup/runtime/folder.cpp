#include "cgroup/runtime/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

#include "cgroup/runtime/stepwise.h"

namespace lockblame::cgroup {

namespace fs = std::filesystem;

std::optional<Folder> Folder::root(const fs::path& path) {
  Descriptor directory(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (directory.get() < 0) return {};
  Folder folder;
  folder.root_ = std::make_shared<Descriptor>(std::move(directory));
  return folder;
}

Descriptor Folder::open(const fs::path& path, int flags) const {
  open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC), .resolve = RESOLVE_IN_ROOT};
  how.resolve |= owner_ ? RESOLVE_NO_SYMLINKS : RESOLVE_NO_MAGICLINKS;
  const fs::path full = prefix_ / path.relative_path();
  const long opened = syscall(SYS_openat2, root_->get(), full.c_str(), &how, sizeof how);
  // A seccomp filter that does not know openat2 refuses it with ENOSYS or EPERM. Only then is the
  // fallback used, which opens the path one component at a time.
  if (opened >= 0 || (errno != ENOSYS && errno != EPERM)) return Descriptor(opened);
  return open_step_by_step(root_->get(), full, flags | O_CLOEXEC, !owner_);
}

std::string Folder::link_target(const fs::path& path) const {
  return target_of_link(open(path, O_PATH | O_NOFOLLOW));
}

std::optional<Folder> Folder::below(const fs::path& path) const {
  if (open(path, O_PATH | O_DIRECTORY).get() < 0) return {};
  Folder folder = *this;
  folder.prefix_ /= path.relative_path();
  return folder;
}

std::optional<Folder> Folder::home(const fs::path& path) const {
  Descriptor directory = open(path, O_PATH | O_DIRECTORY);
  const auto info = directory.status();
  if (!info) return {};
  Folder folder;
  folder.root_ = std::make_shared<Descriptor>(std::move(directory));
  folder.owner_ = info->st_uid;
  return folder;
}

std::optional<std::string> Folder::read(const fs::path& path) const {
  const Descriptor file = regular_file(path);
  const auto info = file.status();
  if (!info || (owner_ && info->st_uid != *owner_)) return {};
  if (std::cmp_greater(info->st_size, owner_ ? kMaxUserFileBytes : kMaxFileBytes)) return {};
  std::string text(info->st_size, '\0');
  if (::read(file.get(), text.data(), text.size()) != info->st_size) return {};
  return text;
}

Descriptor Folder::regular_file(const fs::path& path) const {
  // The path could be a device node, and merely opening one runs its driver. So the file is first
  // opened with O_PATH, which runs no driver, and is opened for reading only if it is a regular
  // file.
  const Descriptor place = open(path, O_PATH | O_NOFOLLOW);
  const auto info = place.status();
  if (!info || !S_ISREG(info->st_mode)) return Descriptor();
  const std::string same = "/proc/self/fd/" + std::to_string(place.get());
  return Descriptor(::open(same.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

std::vector<std::string> Folder::list(const fs::path& path) const {
  Descriptor directory = open(path, O_RDONLY | O_DIRECTORY);
  if (directory.get() < 0) return {};
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(fdopendir(directory.get()), closedir);
  if (!entries) return {};
  directory.release();
  std::vector<std::string> names;
  while (const dirent* entry = readdir(entries.get())) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

}  // namespace lockblame::cgroup
