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

// Matches PREFIX-ID, as in "docker-ID". With systemd's cgroup driver the name ends in ".scope".
std::optional<ContainerMark> prefixed(const Step& step) {
  const auto scope = between("", step.name, ".scope");
  for (const Prefix& prefix : kPrefixes) {
    const auto id = between(prefix.text, scope.value_or(step.name));
    if (!id || !is_container_id(*id)) continue;
    // Below a systemd slice, CRI-O names a container's cgroup "crio-ID.scope", and the cgroup of
    // the pod's sandbox "crio-ID".
    const bool sandbox = prefix.text == "crio-" && !scope && step.parent.ends_with(".slice");
    return ContainerMark{sandbox ? Role::kSandbox : prefix.role, prefix.runtime, *id};
  }
  return {};
}

// Matches SLICE:PREFIX:ID. That form is meant for systemd's cgroup driver, which expands it into a
// path. If the runtime uses the cgroupfs driver instead, it becomes a directory's name as it is.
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

// Matches a name that is only a container's id. The directories above it are then the only hint of
// which runtime made it.
std::optional<ContainerMark> bare(const Step& step) {
  if (!is_container_id(step.name) || step.parent == "libpod_parent") return {};
  if (step.parent == "kata_overhead") return ContainerMark{Role::kMonitor, "kata", step.name};
  ContainerMark mark{.role = Role::kContainer, .id = step.name};
  if (step.parent == "docker" || step.grandparent == "ecs") mark.runtime = "docker";
  if (step.parent == "default" || step.parent == "k8s.io") mark.runtime = "containerd";
  return mark;
}

// Matches a container of AWS Fargate, whose path is ecs/TASK/TASK-NUMBER.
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
