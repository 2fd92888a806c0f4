#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockblame::cgroup {

struct Owner {
  std::string kind;
  std::string name;

  bool operator==(const Owner&) const = default;
};

// The labels that Kubernetes's controllers put on the pods that they make.
class OwnerMarks {
 public:
  void read(std::string_view key, std::string_view value);

  // The Deployment, StatefulSet, Job or DaemonSet that made this pod. The owner's name is cut from
  // the pod's name, as "web" from "web-0", but only if the pod also has the label that this kind of
  // controller sets. If the pod fits several kinds of controller, the result is empty.
  [[nodiscard]] std::optional<Owner> owner_of(std::string_view pod) const;

 private:
  std::string template_hash_;
  std::string stateful_pod_;
  std::string job_;
  bool has_generation_ = false;
};

}  // namespace lockblame::cgroup
