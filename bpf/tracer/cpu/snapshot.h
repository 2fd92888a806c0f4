// What every CPU was doing at one moment.
#pragma once

#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

struct CpuState {
  std::optional<lb_runnable> running;  // empty if the CPU is idle
  std::vector<lb_runnable> waiting;    // for this CPU, and not for a limit
  Nanos stolen{};                      // by the hypervisor, since the snapshot before
};

struct CpuSnapshot {
  std::vector<CpuState> cpus;
  std::vector<lb_runnable> throttled;
};

}  // namespace lockblame::bpf
