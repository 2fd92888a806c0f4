#pragma once

#include "bpf/probes/tables.h"
#include "bpf/symbols/types.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

// Sets the rate limits on the probes' costly work, which is finding out who holds a lock and
// unwinding stacks. Also sets the size of the ring buffer that holds those stacks.
void set_budgets(lb_config& config, unsigned cpus);

// Builds the probes' read-only configuration for this kernel and this many CPUs, with every
// optional feature off. Throws std::invalid_argument if a filter has too many values.
lb_config make_config(const TracerSettings& settings, const Types& types, unsigned possible_cpus);

}  // namespace lockblame::bpf
