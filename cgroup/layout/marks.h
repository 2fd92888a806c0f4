// Rules that recognise a container, pod or unit from the name of one cgroup directory. A rule also
// sees the names of the two directories above, and must match the whole name and not a part.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cgroup/identity.h"

namespace lockblame::cgroup {

struct Step {
  std::string_view name;
  std::string_view parent;
  std::string_view grandparent;
};

// What a directory's name says about a container or virtual machine. `role` tells whether the
// cgroup is that of the container itself, of the process that monitors it (such as conmon), of a
// pod's sandbox or of a step in an image build.
struct ContainerMark {
  Role role = Role::kNone;
  std::string_view runtime;
  std::string_view id;
  std::string name;
};

// A Kubernetes or Podman pod. If both `uid` and `podman_id` are empty, it is instead the directory
// that holds all Kubernetes pods of one QoS class.
struct PodMark {
  std::string uid;
  std::string_view qos;
  std::string_view podman_id;
};

// Recognises containers that have an id in the path, such as those of Docker, Podman, containerd
// and CRI-O.
std::optional<ContainerMark> container_mark(const Step& step);

// Recognises containers and virtual machines that have their name in the path: those of LXC,
// systemd, libvirt, Proxmox and Nomad.
std::optional<ContainerMark> machine_mark(const Step& step);

std::optional<PodMark> pod_mark(const Step& step);

// If a directory's name is that of a systemd unit other than a slice, gives the unit's name.
std::optional<std::string_view> unit_mark(std::string_view name);

// If the unit is a user's own systemd manager, gives that user: 1000 for "user@1000.service".
std::optional<std::uint32_t> manager_of(std::string_view unit);

// Whether the unit is a container runtime's daemon, such as containerd.service. Containers can end
// up below that unit's cgroup when systemd's cgroup driver and the cgroupfs driver are mixed.
bool is_runtime_daemon(std::string_view unit);

// Whether the directory is one that only groups other cgroups, such as a slice or "kubepods".
bool is_group(const Step& step);

}  // namespace lockblame::cgroup
