#pragma once

#include "bpf/tracer/names.h"
#include "bpf/tracer/tracer.h"

namespace lockblame::bpf {

// Lists the working features, the missing features and the blind spots, for the status event.
// docs/reference/status.md explains each entry.
Abilities list_abilities(const Probes& probes, const Names& names);

}  // namespace lockblame::bpf
