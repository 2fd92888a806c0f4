#include "cgroup/layout/marks.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

bool is_qos(std::string_view word) {
  return word == "burstable" || word == "besteffort";
}

// Reads a pod's uid from "podUID". The uid is a UUID, or for a static pod the hash of its manifest.
// In a slice's name, the UUID has underscores in place of dashes.
std::optional<std::string> pod_uid(std::string_view word) {
  std::string uid(between("pod", word).value_or(""));
  std::ranges::replace(uid, '_', '-');
  if (!is_uuid(uid) && !is_hex(uid, 32)) return {};
  return uid;
}

// The kubelet's systemd and cgroupfs drivers both nest a pod in the same way: "kubepods", then the
// QoS class, then the pod. A pod of the class "guaranteed" comes directly below "kubepods".
std::optional<PodMark> kubernetes(std::string_view parent, std::string_view word) {
  if (parent == "kubepods" && is_qos(word)) return PodMark{.qos = word};
  auto uid = pod_uid(word);
  if (!uid) return {};
  if (parent == "kubepods") return PodMark{std::move(*uid), "guaranteed"};
  return PodMark{std::move(*uid), is_qos(parent) ? parent : ""};
}

// A slice's name repeats those of its parents, joined by dashes, as in
// "kubepods-burstable-podUID.slice". `slice` is that name without ".slice".
std::optional<PodMark> in_slice(std::string_view slice) {
  const auto words = split(slice, '-');
  const auto podman_id = between("libpod_pod_", words.back());
  if (podman_id && is_container_id(*podman_id)) return PodMark{.podman_id = *podman_id};
  if (words.size() < 2 || std::ranges::find(words, "kubepods") == words.end()) return {};
  return kubernetes(words[words.size() - 2], words.back());
}

}  // namespace

std::optional<PodMark> pod_mark(const Step& step) {
  if (const auto slice = between("", step.name.substr(0, step.name.find(':')), ".slice")) {
    return in_slice(*slice);
  }
  if (step.parent == "libpod_parent" && is_container_id(step.name)) {
    return PodMark{.podman_id = step.name};
  }
  return kubernetes(step.parent, step.name);
}

}  // namespace lockblame::cgroup
