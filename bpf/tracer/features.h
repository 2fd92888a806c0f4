// The one table of the tracer's optional features, which only some hosts support. The loader, the
// status event, `lockblame doctor` and the docs all read it.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

class Names;
class Probes;

struct Feature {
  // How the status event lists the feature.
  enum class Listed {
    kEitherWay,  // as present or as missing
    kIfPresent,  // never as missing: older kernels have another way to do the same thing
    kNever,
  };

  std::string_view name;
  Listed listed = Listed::kEitherWay;

  // The feature is tried only if the kernel's BTF has this function and this tracepoint. Null means
  // that none is needed.
  const char* function = nullptr;
  const char* tracepoint = nullptr;
  // If true, the feature is off when the user turns off the tracing of sleeps (waits for anything
  // other than a kernel lock).
  bool is_about_sleeps = false;
  bool outlives_lockdown = false;

  // The programs to load for this feature, and the flag to set in the probes' configuration.
  std::vector<const char*> programs;
  __u8 lb_config::* flag = nullptr;

  // Tests whether the feature really works on this host. It is called after the probes have been
  // loaded, and is null if no test is needed.
  bool (*works)(const Probes& probes, const Names& names) = nullptr;

  std::string_view without;
  std::string_view remedy;

  [[nodiscard]] bool is_wanted(const lb_config& config) const {
    return !is_about_sleeps || config.wants_sleeps != 0;
  }
  [[nodiscard]] bool is_in_the_probes() const { return !programs.empty() || flag != nullptr; }
};

std::span<const Feature> all_features();
// Throws std::out_of_range for a name that is not in the table.
const Feature& feature_named(std::string_view name);

}  // namespace lockblame::bpf
