// The CPU settings of cgroups, as the scheduler has them.
#pragma once

#include <functional>

#include "bpf/probes/tables.h"
#include "bpf/symbols/object.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Gives the task group at an address, if it can be read.
using ReadTaskGroup = std::function<std::optional<lb_task_group>(Address)>;

// Such as "cpu.max=10000 100000". It is empty if the group has no quota.
std::string cpu_limit_of(const lb_task_group& group);

// The two values of cpu.weight that decide how two task groups share a CPU. They are those of the
// two ancestors that are siblings: of two pods, for example, and not of their containers. Both are
// 0 if one of the groups contains the other.
std::pair<unsigned, unsigned> competing_weights(Address one, Address other,
                                                const ReadTaskGroup& read);

}  // namespace lockblame::bpf
