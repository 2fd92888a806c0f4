#include "cgroup/layout/marks.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

bool is_qos(std::string_view word) {
  return word == "burstable" || word == "besteffort";
}

// "pod" and a UUID, or the hash of a static pod's manifest. In a slice, dashes are underscores.
std::optional<std::string> pod_uid(std::string_view word) {
  std::string uid(between("pod", word).value_or(""));
  std::ranges::replace(uid, '_', '-');
  if (!is_uuid(uid) && !is_hex(uid, 32)) return {};
  return uid;
}

// Both drivers spell the same chain: kubepods, a QoS class unless it is guaranteed, then the pod.
std::optional<PodMark> kubernetes(std::string_view parent, std::string_view word) {
  if (parent == "kubepods" && is_qos(word)) return PodMark{.qos = word};
  auto uid = pod_uid(word);
  if (!uid) return {};
  if (parent == "kubepods") return PodMark{std::move(*uid), "guaranteed"};
  return PodMark{std::move(*uid), is_qos(parent) ? parent : ""};
}

// A slice's name repeats the chain of its parents, joined by dashes.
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
