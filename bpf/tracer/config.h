#pragma once

#include "bpf/probes/tables.h"
#include "bpf/symbols/types.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

// Sets how much evidence and how many stacks the probes may gather, and the size of the stacks'
// ring.
void set_budgets(lb_config& config, unsigned cpus);

// The probes' constants for this kernel and this many CPUs, with no optional feature on.
// Throws std::invalid_argument for a filter that is too long.
lb_config make_config(const TracerSettings& settings, const Types& types, unsigned possible_cpus);

}  // namespace lockblame::bpf
