#pragma once

#include "bpf/probes/tables.h"
#include "bpf/symbols/types.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

// Sets how often the probes may gather evidence about holders and take stacks, and the size of the
// ring that holds the stacks.
void set_budgets(lb_config& config, unsigned cpus);

// Builds the probes' read-only configuration for this kernel and this many CPUs, with every
// optional feature off. Throws std::invalid_argument if a filter has too many values.
lb_config make_config(const TracerSettings& settings, const Types& types, unsigned possible_cpus);

}  // namespace lockblame::bpf
