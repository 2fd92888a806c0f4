#pragma once

#include "bpf/tracer/names.h"
#include "bpf/tracer/tracer.h"

namespace lockblame::bpf {

// The words of a status event: docs/status.md explains each.
Abilities list_abilities(const Probes& probes, const Names& names);

}  // namespace lockblame::bpf
