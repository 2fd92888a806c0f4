// Loads the probes with as many optional features as this kernel accepts.
#pragma once

#include <memory>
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

// Throws CannotTrace if the kernel refuses even the least.
Loaded load_probes(const lb_config& config, const Types& types, unsigned cpus);

}  // namespace lockblame::bpf
