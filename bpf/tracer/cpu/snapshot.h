// What every CPU was doing at one moment.
#pragma once

#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

struct CpuState {
  std::optional<lb_runnable> running;  // empty if the CPU is idle
  std::vector<lb_runnable> waiting;    // tasks queued for this CPU, without throttled tasks
  Nanos stolen{};                      // time taken by the hypervisor since the last snapshot
};

struct CpuSnapshot {
  std::vector<CpuState> cpus;
  std::vector<lb_runnable> throttled;
};

}  // namespace lockblame::bpf
