#pragma once

#include "bpf/tracer/tracer.h"
#include "cgroup/directory.h"
#include "output/event/event.h"

namespace lockblame::agent {

// Builds a status from the arguments, and adds this process's own use of CPU and memory.
event::Status make_status(event::Phase phase, const bpf::Abilities& abilities,
                          const cgroup::Directory::Census& census, const event::Losses& lost);

}  // namespace lockblame::agent
