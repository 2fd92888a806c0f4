#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cgroup/descriptor.h"

namespace lockblame::cgroup {

// An open directory whose contents are not trusted. Symbolic links resolve as if the directory
// given to root() were "/", so they work as they do on the host and never lead outside. Nothing
// here throws or waits on a FIFO: whatever cannot be read gives an empty result.
class Folder {
 public:
  static constexpr std::size_t kMaxFileBytes = 8 << 20;
  static constexpr std::size_t kMaxUserFileBytes = 1 << 20;

  static std::optional<Folder> root(const std::filesystem::path& path);

  std::optional<Folder> below(const std::filesystem::path& path) const;

  // Opens a user's home folder, whose contents that user can change at will. No link is followed
  // below it, and read() accepts only files that belong to the folder's owner.
  std::optional<Folder> home(const std::filesystem::path& path) const;

  std::optional<std::string> read(const std::filesystem::path& path) const;
  Descriptor regular_file(const std::filesystem::path& path) const;
  std::string link_target(const std::filesystem::path& path) const;
  std::vector<std::string> list(const std::filesystem::path& path) const;

 private:
  Descriptor open(const std::filesystem::path& path, int flags) const;

  std::shared_ptr<const Descriptor> root_;
  std::filesystem::path prefix_ = ".";
  std::optional<uid_t> owner_;
};

}  // namespace lockblame::cgroup
