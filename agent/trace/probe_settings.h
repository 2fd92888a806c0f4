#pragma once

#include "agent/options/run_options.h"
#include "bpf/tracer/settings.h"
#include "cgroup/directory.h"

namespace lockblame::agent {

// Throws std::invalid_argument for a cgroup that does not exist.
bpf::TracerSettings to_probe_settings(const TraceOptions& options, cgroup::Directory& directory);

// Returns whether the cgroup passes the probes' cgroup filters.
bool is_traced(const cgroup::Identity& identity, const bpf::TracerSettings& settings);

}  // namespace lockblame::agent
