#include "output/sink/places.h"

#include <fmt/format.h>
#include <grp.h>

#include <charconv>
#include <cstdlib>
#include <future>
#include <stdexcept>
#include <thread>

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
    wait_briefly_for([path = spec.path] {
      require_folder_of(path);
      if (fs::is_directory(path)) throw std::runtime_error("that is a folder");
    });
  } else if (spec.kind == Spec::Kind::kUnixListen) {
    if (spec.path != kDefaultSocket) require_folder_of(spec.path);
    if (!spec.group.empty()) group_id(spec.group);
    std::error_code unreadable;  // ignored here; bind() reports the error if it matters
    require_socket_or_nothing(fs::symlink_status(spec.path, unreadable));
  } else if (spec.kind == Spec::Kind::kUnixConnect) {
    std::error_code unreadable;
    require_socket_or_nothing(fs::status(spec.path, unreadable));
  } else if (spec.kind == Spec::Kind::kOtlp) {
    otlp::read_settings(spec.url);
  } else if (spec.kind == Spec::Kind::kKubernetes) {
    api_server_url();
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

void wait_briefly_for(std::function<void()> job) {
  std::packaged_task<void()> task(std::move(job));
  std::future<void> result = task.get_future();
  std::thread thread(std::move(task));
  if (result.wait_for(std::chrono::seconds(2)) != std::future_status::ready) return thread.detach();
  thread.join();
  result.get();
}

std::string api_server_url() {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr) {
    throw std::runtime_error(
        "this sink works only in a pod, which has the variables KUBERNETES_SERVICE_HOST and "
        "KUBERNETES_SERVICE_PORT");
  }
  const bool is_ipv6 = std::string_view(host).find(':') != std::string_view::npos;
  return is_ipv6 ? fmt::format("https://[{}]:{}", host, port)
                 : fmt::format("https://{}:{}", host, port);
}

gid_t group_id(const std::string& group) {
  if (const auto* entry = getgrnam(group.c_str())) return entry->gr_gid;
  gid_t id = 0;
  const auto [end, error] = std::from_chars(group.data(), group.data() + group.size(), id);
  if (error == std::errc() && *end == '\0') return id;
  throw std::runtime_error("there is no group '" + group + "'");
}

}  // namespace lockblame::sink
