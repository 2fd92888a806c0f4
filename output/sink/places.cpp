#include "output/sink/places.h"

#include <grp.h>

#include <charconv>
#include <stdexcept>

#include "output/otlp/settings.h"

namespace lockblame::sink {
namespace {

namespace fs = std::filesystem;

void require_folder_of(const fs::path& path) {
  const auto folder = fs::absolute(path).parent_path();
  if (!fs::is_directory(folder)) throw NotThereYet("there is no folder " + folder.native());
}

void require_socket_or_nothing(fs::file_status status) {
  if (!fs::exists(status) || fs::is_socket(status)) return;
  throw std::runtime_error("a file that is not a socket is there");
}

void check_place(const Spec& spec) {
  if (spec.kind == Spec::Kind::kFile) {
    require_folder_of(spec.path);
    if (fs::is_directory(spec.path)) throw std::runtime_error("that is a folder");
  } else if (spec.kind == Spec::Kind::kUnixListen) {
    if (spec.path != kDefaultSocket) require_folder_of(spec.path);
    if (!spec.group.empty()) group_id(spec.group);
    std::error_code unreadable;  // which binding reports, if it matters
    require_socket_or_nothing(fs::symlink_status(spec.path, unreadable));
  } else if (spec.kind == Spec::Kind::kUnixConnect) {
    std::error_code unreadable;
    require_socket_or_nothing(fs::status(spec.path, unreadable));
  } else if (spec.kind == Spec::Kind::kOtlp) {
    otlp::read_settings(spec.url);
  }
}

}  // namespace

void check_places(const std::vector<Spec>& specs) {
  std::set<fs::path> taken;
  for (const auto& spec : specs) {
    try {
      check_place(spec);
      const auto place = spec.path.empty() ? fs::path(name_of(spec)) : fs::absolute(spec.path);
      if (!taken.insert(place.lexically_normal()).second) {
        throw std::runtime_error("another sink writes there too");
      }
    } catch (const NotThereYet& error) {
      throw NotThereYet(name_of(spec) + ": " + error.what());
    } catch (const fs::filesystem_error& error) {
      throw std::invalid_argument(name_of(spec) + ": " + error.code().message());
    } catch (const std::runtime_error& error) {
      throw std::invalid_argument(name_of(spec) + ": " + error.what());
    }
  }
}

gid_t group_id(const std::string& group) {
  if (const auto* entry = getgrnam(group.c_str())) return entry->gr_gid;
  gid_t id = 0;
  const auto [end, error] = std::from_chars(group.data(), group.data() + group.size(), id);
  if (error == std::errc() && *end == '\0') return id;
  throw std::runtime_error("there is no group '" + group + "'");
}

}  // namespace lockblame::sink
