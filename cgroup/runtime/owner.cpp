#include "cgroup/runtime/owner.h"

#include <vector>

#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

constexpr std::size_t kRandomLetters = 5;
// A generated pod name is a stem followed by five random letters. The API server cuts the stem to
// this length.
constexpr std::size_t kLongestStem = 58;

// Gives a generated pod name without its random letters: "web-" for "web-x2x4q". It is empty if the
// name does not end in such letters.
std::string_view stem_of(std::string_view pod) {
  if (pod.size() <= kRandomLetters) return {};
  const std::size_t size = pod.size() - kRandomLetters;
  const bool is_random = pod.find_first_not_of("bcdfghjklmnpqrstvwxz2456789", size) == pod.npos;
  return is_random ? pod.substr(0, size) : std::string_view();
}

}  // namespace

void OwnerMarks::read(std::string_view key, std::string_view value) {
  if (key == "pod-template-hash") template_hash_ = value;
  if (key == "statefulset.kubernetes.io/pod-name") stateful_pod_ = value;
  if (key == "batch.kubernetes.io/job-name" || (key == "job-name" && job_.empty())) job_ = value;
  if (key == "pod-template-generation") has_generation_ = true;
}

std::optional<Owner> OwnerMarks::owner_of(std::string_view pod) const {
  std::vector<Owner> found;
  const std::string_view stem = stem_of(pod);
  if (const auto name = between("", stem, '-' + template_hash_ + '-');
      name && !template_hash_.empty())
    found.push_back({"Deployment", std::string(*name)});
  const std::size_t dash = pod.rfind('-');
  if (stateful_pod_ == pod && dash != pod.npos && is_number(pod.substr(dash + 1)))
    found.push_back({"StatefulSet", std::string(pod.substr(0, dash))});
  // Only the start of the Job's name is compared. An indexed Job cuts that name shorter than
  // kLongestStem, to make room for the index in its pods' names.
  if (!job_.empty() && !stem.empty() && stem.starts_with((job_ + '-').substr(0, kLongestStem - 8)))
    found.push_back({"Job", job_});
  if (const auto name = between("", stem, "-");
      name && has_generation_ && stem.size() < kLongestStem)
    found.push_back({"DaemonSet", std::string(*name)});
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

}  // namespace lockblame::cgroup
