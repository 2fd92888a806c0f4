// A user can choose cgroups by path, and the choice also covers a cgroup that is created at that
// path later. This is the agent's part of that filter. The probes' part is in
// bpf/probes/sources/changes.bpf.h.
#pragma once

#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

void describe_paths(lb_config& config, const TracerSettings& settings);

// Records the ids of the cgroups that already exist at the filter's paths. The probes record those
// that are created later. This reads cgroupfs, so it can block.
void find_cgroups_at_paths(lb_path_ids& ids, const TracerSettings& settings);

// For each of `settings.paths`, gives the id of the cgroup that was last seen at that path, or 0 if
// there has been none.
std::vector<std::uint64_t> cgroups_at_paths(lb_path_ids& ids, const TracerSettings& settings);

}  // namespace lockblame::bpf
