// Loads the probes with as many optional features as this kernel accepts.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string_view>

#include "bpf/probes/tables.h"
#include "bpf/symbols/types.h"

struct lockblame_bpf;

namespace lockblame::bpf {

using Skeleton = std::unique_ptr<lockblame_bpf, void (*)(lockblame_bpf*)>;

// Names from features.h.
using Features = std::set<std::string_view>;

struct Loaded {
  Skeleton skeleton{nullptr, nullptr};
  Features features;
};

// Whether it is locked down for confidentiality. False also where no probe may be loaded.
bool kernel_refuses_reads();

// All the features if they load together. Otherwise each is added in turn and kept if it loads, so
// that those which the kernel refuses take no other with them. Empty if nothing loads at all.
using TryFeatures = std::function<bool(const Features&)>;
std::optional<Features> most_that_load(const Features& all, const TryFeatures& loads);

// Throws CannotTrace if the kernel refuses even the least.
Loaded load_probes(const lb_config& config, const Types& types, unsigned cpus);

}  // namespace lockblame::bpf
