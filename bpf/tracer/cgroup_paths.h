// The agent's half of the filter by path. The probes' half is in sources/changes.bpf.h.
#pragma once

#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

void describe_paths(lb_config& config, const TracerSettings& settings);

// Records the ids of the cgroups that already exist at the filter's paths. The probes record those
// that are created later. This reads cgroupfs, so it can block.
void find_cgroups_at_paths(lb_path_ids& ids, const TracerSettings& settings);

// The id of the latest cgroup at each path, or 0.
std::vector<std::uint64_t> cgroups_at_paths(lb_path_ids& ids, const TracerSettings& settings);

}  // namespace lockblame::bpf
