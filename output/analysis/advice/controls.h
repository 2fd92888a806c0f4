// How an operator changes a workload's share of the CPUs, the memory or a disk.
#pragma once

#include "output/event/workload.h"

namespace lockblame::analysis {

enum class Control { kCpuLimit, kCpuWeight, kCpuSet, kMemoryMax, kMemoryHigh, kIoLimit };

// The setting as whoever runs that workload knows it: "`resources.limits.cpu` of the container app
// in the pod shop/web-1", "`CPUQuota=` of backup.service", or else the cgroup's own file.
std::string control_in_words(Control control, const event::Workload& workload);

}  // namespace lockblame::analysis
