#include <array>
#include <charconv>

#include "cgroup/layout/marks.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

constexpr auto kUnitTypes =
    std::to_array<std::string_view>({".service", ".scope", ".socket", ".mount", ".swap"});

constexpr auto kRuntimeDaemons = std::to_array<std::string_view>(
    {"containerd.service", "docker.service", "crio.service", "k3s.service", "k3s-agent.service",
     "rke2-server.service", "rke2-agent.service", "k0sworker.service", "k0scontroller.service",
     "snap.microk8s.daemon-containerd.service"});

constexpr auto kGroups = std::to_array<std::string_view>(
    {"kubepods", "docker", "buildkit", "libpod_parent", "crio", "k8s.io", "kata_overhead", "ecs",
     "machine", "lxc", "lxc.payload", "lxc.monitor", "lxc.pivot"});

}  // namespace

std::optional<std::string_view> unit_mark(std::string_view name) {
  // systemd puts an underscore before a name that could clash with a cgroup file such as cpu.max.
  if (name.starts_with('_')) name.remove_prefix(1);
  const auto has_type = [&](std::string_view type) { return between("", name, type).has_value(); };
  if (std::ranges::none_of(kUnitTypes, has_type)) return {};
  return name;
}

std::optional<std::uint32_t> manager_of(std::string_view unit) {
  const auto digits = between("user@", unit, ".service");
  std::uint32_t user = 0;
  if (!digits || !is_number(*digits)) return {};
  if (std::from_chars(digits->begin(), digits->end(), user).ec != std::errc()) return {};
  return user;
}

bool is_runtime_daemon(std::string_view unit) {
  return std::ranges::find(kRuntimeDaemons, unit) != kRuntimeDaemons.end();
}

bool is_group(const Step& step) {
  return step.name.ends_with(".slice") || std::ranges::find(kGroups, step.name) != kGroups.end();
}

}  // namespace lockblame::cgroup
