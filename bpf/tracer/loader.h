// Loads the probes with as many optional features as this kernel accepts.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "bpf/probes/tables.h"
#include "bpf/symbols/types.h"

struct lockblame_bpf;

namespace lockblame::bpf {

using Skeleton = std::unique_ptr<lockblame_bpf, void (*)(lockblame_bpf*)>;

// A set of features, by their names in the table of features.h.
using Features = std::set<std::string_view>;

struct Loaded {
  Skeleton skeleton{nullptr, nullptr};
  Features features;
};

// Whether the kernel is locked down for confidentiality, so that probes cannot read its memory. If
// this process may not load any probe at all, lockdown cannot be tested, and the result is false.
bool kernel_refuses_reads();

using TryFeatures = std::function<bool(const Features&)>;

// Returns all the features if they load together. Otherwise each is added in turn and kept if it
// loads, so that only the features that the kernel refuses are lost. Returns nothing if the probes
// do not load even with no features.
std::optional<Features> most_that_load(const Features& all, const TryFeatures& loads);

// The compiled probes, as they are embedded in this program. They are needed only for loading.
std::span<const std::byte> object_file_of_probes();

// Throws CannotTrace if the kernel refuses the probes even with no optional features.
Loaded load_probes(const lb_config& config, const Types& types, unsigned cpus);

}  // namespace lockblame::bpf
