// The one table of optional abilities. The loader, the status event, doctor and the docs read it.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

class Names;
class Probes;

struct Feature {
  enum class Listed {
    kEitherWay,  // as present or as missing
    kIfPresent,  // a newer kernel's, which older ones have another way around
    kNever,
  };

  std::string_view name;
  Listed listed = Listed::kEitherWay;

  // What the kernel's types must have before it is tried.
  const char* function = nullptr;
  const char* tracepoint = nullptr;
  bool is_about_sleeps = false;  // which the user can do without
  bool outlives_lockdown = false;

  // What it adds to the probes.
  std::vector<const char*> programs;
  __u8 lb_config::* flag = nullptr;

  // Whatever else must hold, once the probes are loaded.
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
