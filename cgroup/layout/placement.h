#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

// What a cgroup's path says about its workload. A container, a unit or a user can give any name to
// the cgroups below its own, and so could imitate another workload. The workloads found in the path
// are therefore kept in separate fields, by who could have chosen their names.
struct Placement {
  std::string path;
  // The outermost container in the path. If there is none, the pod, systemd unit or plain cgroup.
  Identity workload;
  // The deepest container nested in `workload`, as with Docker inside a container.
  std::optional<Identity> inner;
  // The systemd unit that has the container `workload` inside its own cgroup, and so is taken to
  // have made it. The Namer clears this if a runtime's files confirm the container.
  std::optional<Identity> delegate;
  // The user whose systemd manager the cgroup is below. The container's names are then in the files
  // of that user's rootless runtime.
  std::optional<std::uint32_t> user;
  // The path of the outermost container's own cgroup.
  std::string container_path;
};

// Works out what a cgroup's path says. `known_container` is a leading part of the path that the
// caller knows to be a containerd container, even if its name does not look like one.
Placement place(std::string_view path, std::string_view known_container = {});

// Gives the workload its name. A workload that is nested in another's cgroup gets the outer one's
// name as a prefix, as in "ci/3f9a0c2d71b4".
Identity describe(Placement placement);

}  // namespace lockblame::cgroup
