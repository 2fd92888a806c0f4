#include <array>

#include "cgroup/layout/marks.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

struct Prefix {
  std::string_view text;
  Role role;
  std::string_view runtime;
};

constexpr auto kPrefixes = std::to_array<Prefix>({
    {"docker-", Role::kContainer, "docker"},
    {"libpod-", Role::kContainer, "podman"},
    {"libpod-payload-", Role::kContainer, "podman"},
    {"libpod-conmon-", Role::kMonitor, "podman"},
    {"cri-containerd-", Role::kContainer, "containerd"},
    {"containerd-", Role::kContainer, "containerd"},
    {"nerdctl-", Role::kContainer, "containerd"},
    {"crio-", Role::kContainer, "cri-o"},
    {"crio-conmon-", Role::kMonitor, "cri-o"},
    {"kata_", Role::kSandbox, "kata"},
});

// PREFIX-ID, with ".scope" under systemd's driver.
std::optional<ContainerMark> prefixed(const Step& step) {
  const auto scope = between("", step.name, ".scope");
  for (const Prefix& prefix : kPrefixes) {
    const auto id = between(prefix.text, scope.value_or(step.name));
    if (!id || !is_container_id(*id)) continue;
    // In a slice, CRI-O makes scopes for containers and a plain directory for the sandbox.
    const bool sandbox = prefix.text == "crio-" && !scope && step.parent.ends_with(".slice");
    return ContainerMark{sandbox ? Role::kSandbox : prefix.role, prefix.runtime, *id};
  }
  return {};
}

// SLICE:PREFIX:ID, a request for systemd's driver that the cgroupfs driver took literally.
std::optional<ContainerMark> unexpanded(const Step& step) {
  if (step.name.find(".slice:") == std::string_view::npos) return {};
  const auto parts = split(step.name, ':');
  if (parts.size() != 3) return {};
  for (const Prefix& prefix : kPrefixes) {
    if (between("", prefix.text, "-") == parts[1] && is_container_id(parts[2])) {
      return ContainerMark{prefix.role, prefix.runtime, parts[2]};
    }
  }
  if (parts[1] == "docker") return ContainerMark{Role::kBuild, "docker"};
  return {};
}

// The id alone, where only the parent can tell the runtime.
std::optional<ContainerMark> bare(const Step& step) {
  if (!is_container_id(step.name) || step.parent == "libpod_parent") return {};
  if (step.parent == "kata_overhead") return ContainerMark{Role::kMonitor, "kata", step.name};
  ContainerMark mark{.role = Role::kContainer, .id = step.name};
  if (step.parent == "docker" || step.grandparent == "ecs") mark.runtime = "docker";
  if (step.parent == "default" || step.parent == "k8s.io") mark.runtime = "containerd";
  return mark;
}

// ecs/TASK/TASK-NUMBER
bool is_fargate(const Step& step) {
  return step.grandparent == "ecs" && is_hex(step.parent, 32) &&
         step.name.starts_with(step.parent) &&
         is_number(between("-", step.name.substr(step.parent.size())).value_or(""));
}

}  // namespace

std::optional<ContainerMark> container_mark(const Step& step) {
  for (const auto rule : {prefixed, unexpanded, bare}) {
    if (auto mark = rule(step)) return mark;
  }
  if (is_fargate(step)) return ContainerMark{Role::kContainer, "ecs", step.name};
  if (step.parent == "buildkit") return ContainerMark{Role::kBuild};
  const bool in_podman = step.parent == "libpod_parent" || step.grandparent == "libpod_parent";
  if (step.name == "conmon" && in_podman && !step.parent.starts_with("libpod-")) {
    return ContainerMark{Role::kMonitor, "podman"};
  }
  return {};
}

}  // namespace lockblame::cgroup
