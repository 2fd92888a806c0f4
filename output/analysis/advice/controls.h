// Names the setting that an operator must change to give a workload more or less CPU time, memory
// or disk bandwidth, so that advice can quote it.
#pragma once

#include "output/event/workload.h"

namespace lockblame::analysis {

enum class Control { kCpuLimit, kCpuWeight, kCpuSet, kMemoryMax, kMemoryHigh, kIoLimit };

// Names the setting in the terms of the tool that manages the workload. Examples are
// "`resources.limits.cpu` of the container app in the pod shop/web-1", "`CPUQuota=` of
// backup.service", or else the cgroup's own file.
std::string control_in_words(Control control, const event::Workload& workload);

}  // namespace lockblame::analysis
