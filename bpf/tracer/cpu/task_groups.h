// The CPU settings of cgroups, as the scheduler has them.
#pragma once

#include <functional>

#include "bpf/probes/tables.h"
#include "bpf/symbols/object.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Gives the task group at an address, if it can be read.
using ReadTaskGroup = std::function<std::optional<lb_task_group>(Address)>;

// Returns the group's CPU limit as text, such as "cpu.max=10000 100000", or an empty string if the
// group has no quota.
std::string cpu_limit_of(const lb_task_group& group);

// Returns the two values of cpu.weight that decide how two task groups share a CPU. The weights
// that count are those of the groups' ancestors that are siblings. For containers in two different
// pods, for example, they are the pods' weights. Both are 0 if one group contains the other.
std::pair<unsigned, unsigned> competing_weights(Address one, Address other,
                                                const ReadTaskGroup& read);

}  // namespace lockblame::bpf
