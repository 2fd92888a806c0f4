// What one directory's name says, given the two above it. Each rule matches a whole name.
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

// A container or machine, or its monitor, sandbox or build step.
struct ContainerMark {
  Role role = Role::kNone;
  std::string_view runtime;
  std::string_view id;
  std::string name;
};

// A pod, or with neither uid nor podman_id the group of a Kubernetes QoS class.
struct PodMark {
  std::string uid;
  std::string_view qos;
  std::string_view podman_id;
};

// Those that runtimes know by an id.
std::optional<ContainerMark> container_mark(const Step& step);

// Those whose name is in the path: LXC, systemd's machines, libvirt, Proxmox and Nomad.
std::optional<ContainerMark> machine_mark(const Step& step);

std::optional<PodMark> pod_mark(const Step& step);

// The systemd unit of this name, unless it is a slice.
std::optional<std::string_view> unit_mark(std::string_view name);

// The user whose own systemd this unit is.
std::optional<std::uint32_t> manager_of(std::string_view unit);

// Whether the unit is a runtime's daemon, below which containers land when drivers are mixed.
bool is_runtime_daemon(std::string_view unit);

// Whether the directory only holds other cgroups.
bool is_group(const Step& step);

}  // namespace lockblame::cgroup
