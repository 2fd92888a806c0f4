#include <boost/algorithm/string/replace.hpp>

#include "cgroup/layout/marks.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

ContainerMark machine(Role role, std::string_view runtime, std::string_view name) {
  return {.role = role, .runtime = runtime, .name = std::string(name)};
}

// In a unit's name, systemd writes each dash of a container's or VM's name as \x2d, and escapes
// nothing else. This restores the dashes.
std::string unescaped(std::string_view name) {
  return boost::replace_all_copy(std::string(name), "\\x2d", "-");
}

// libvirt puts a serial number or a pid before the name of a VM or container. This turns "7-heron"
// into "heron".
std::string_view without_number(std::string_view name) {
  const std::size_t dash = name.find('-');
  const bool numbered = dash < name.size() - 1 && is_number(name.substr(0, dash));
  return numbered ? name.substr(dash + 1) : name;
}

std::optional<ContainerMark> lxc(const Step& step) {
  if (auto name = between("lxc.payload.", step.name))
    return machine(Role::kContainer, "lxc", *name);
  if (auto name = between("lxc.monitor.", step.name)) return machine(Role::kMonitor, "lxc", *name);
  if (step.parent == "lxc" || step.parent == "lxc.payload") {
    return machine(Role::kContainer, "lxc", step.name);
  }
  if (step.parent == "lxc.monitor") return machine(Role::kMonitor, "lxc", step.name);
  return {};
}

std::optional<ContainerMark> libvirt_directory(const Step& step) {
  const auto name_in = [](std::string_view driver, std::string_view text) {
    return without_number(between(driver, text).value_or(text));
  };
  if (auto text = between("", step.name, ".libvirt-qemu")) {
    return machine(Role::kVm, "libvirt", name_in("qemu-", *text));
  }
  if (auto text = between("", step.name, ".libvirt-lxc")) {
    return machine(Role::kContainer, "libvirt", name_in("lxc-", *text));
  }
  return {};
}

std::optional<ContainerMark> machine_service(const Step& step) {
  if (auto name = between("systemd-nspawn@", step.name, ".service")) {
    return machine(Role::kContainer, "nspawn", unescaped(*name));
  }
  if (auto name = between("systemd-vmspawn@", step.name, ".service")) {
    return machine(Role::kVm, "vmspawn", unescaped(*name));
  }
  return {};
}

std::optional<ContainerMark> machine_scope(const Step& step) {
  const auto scope = between("", step.name, ".scope");
  if (!scope) return {};
  if (step.parent == "qemu.slice") return machine(Role::kVm, "qemu", *scope);
  const auto registered = between("machine-", *scope);
  if (step.parent != "machine.slice" && !(registered && step.parent.starts_with("machine"))) {
    return {};
  }
  const std::string name = unescaped(registered.value_or(*scope));
  if (auto rest = between("qemu-", name))
    return machine(Role::kVm, "libvirt", without_number(*rest));
  if (auto rest = between("lxc-", name)) {
    return machine(Role::kContainer, "libvirt", without_number(*rest));
  }
  return machine(Role::kContainer, "", name);
}

// Matches a Nomad task, whose cgroup is named ALLOCATION.TASK.scope.
std::optional<ContainerMark> nomad(const Step& step) {
  if (step.parent != "nomad.slice" && step.grandparent != "nomad.slice") return {};
  const std::string_view allocation = step.name.substr(0, step.name.find('.'));
  const auto task = between(".", step.name.substr(allocation.size()), ".scope");
  if (!task || !is_uuid(allocation)) return {};
  ContainerMark mark = machine(Role::kContainer, "nomad", *task);
  mark.id = allocation;
  return mark;
}

}  // namespace

std::optional<ContainerMark> machine_mark(const Step& step) {
  for (const auto rule : {lxc, libvirt_directory, machine_service, machine_scope, nomad}) {
    if (auto mark = rule(step)) return mark;
  }
  return {};
}

}  // namespace lockblame::cgroup
