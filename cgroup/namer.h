#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "cgroup/layout/placement.h"
#include "cgroup/runtime/stores.h"
#include "cgroup/sources.h"

namespace lockblame::cgroup {

// Where a cgroup's names came from, in order from the least informative source to the most.
enum class Source { kPath, kPodLogs, kContainerLogs, kRuntime };

struct Naming {
  Identity identity;
  Source source = Source::kPath;
  // True if a runtime's file should have named this container, but none did.
  bool unnamed = false;
};

// Identifies a cgroup from its path alone, without reading any file. It sets Identity::pending if a
// container runtime's files could give better names.
Identity identify_path(std::string_view path);

// Names cgroups from their paths and the runtimes' files, so it can block. It caches what it has
// read and never refreshes that, so make a new Namer for each batch of paths.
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
  // The last container that was looked up, and its names. The cgroups below a container are named
  // one after another, so remembering one container saves reading its file for each of them.
  std::string last_container_;
  std::optional<RuntimeNames> last_names_;
};

}  // namespace lockblame::cgroup
