#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "cgroup/layout/placement.h"
#include "cgroup/runtime/stores.h"
#include "cgroup/sources.h"

namespace lockblame::cgroup {

// Where names came from, the least telling first.
enum class Source { kPath, kPodLogs, kContainerLogs, kRuntime };

struct Naming {
  Identity identity;
  Source source = Source::kPath;
  // A runtime's file should name this container, and none did.
  bool unnamed = false;
};

// What the path alone tells, with `pending` set where files could tell more.
Identity identify_path(std::string_view path);

// Names cgroups from their paths and the runtimes' files, so it can block. It remembers what it
// has read: use one for a batch of paths, then let it go.
class Namer {
 public:
  explicit Namer(const Sources& sources) : sources_(sources) {}

  Naming name(std::string_view path);

 private:
  Stores& stores_of(std::optional<std::uint32_t> user);
  std::optional<RuntimeNames> plain_task(std::string_view task_path);
  const std::optional<RuntimeNames>& runtime_names(const Placement& placement);
  Source add_names(Placement& placement);

  const Sources& sources_;
  std::map<std::optional<std::uint32_t>, Stores> stores_;
  // The cgroups below a container come one after another.
  std::string last_container_;
  std::optional<RuntimeNames> last_names_;
};

}  // namespace lockblame::cgroup
