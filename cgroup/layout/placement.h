#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// What a cgroup's path says, kept apart by who could have written each part of it.
struct Placement {
  std::string path;
  // The outermost container, or else the pod, unit or plain cgroup.
  Identity workload;
  // The deepest container that `workload` made below itself.
  std::optional<Identity> inner;
  // The unit that made `workload` below itself, when no runtime is known to have.
  std::optional<Identity> delegate;
  // Whose rootless runtime has the names.
  std::optional<std::uint32_t> user;
  // The path of the outermost container's own cgroup.
  std::string container_path;
};

// `known_container` is a leading part of the path that is a container whatever it looks like.
Placement place(std::string_view path, std::string_view known_container = {});

// Gives the workload its name. One that a tenant made is named after the tenant: "ci/3f9a0c2d71b4".
Identity describe(Placement placement);

}  // namespace lockblame::cgroup
