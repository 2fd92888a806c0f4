#pragma once

#include <optional>
#include <vector>

#include "agent/options/run_options.h"
#include "bpf/tracer/host_check.h"
#include "cgroup/sources.h"
#include "output/event/event.h"

namespace lockblame::agent {

struct Examination {
  std::vector<bpf::Finding> findings;
  std::optional<event::Status> started;  // if the probes could be attached

  [[nodiscard]] const bpf::Finding* first_fatal() const;
};

// Attaches the probes for a moment, unless a check has ruled that out.
Examination examine(const TraceOptions& options);

// The checks of user space, which need no privilege.
bpf::Finding check_cgroups(const std::filesystem::path& host_root);
bpf::Finding check_runtimes(const cgroup::Sources& sources);
bpf::Finding check_journald();

}  // namespace lockblame::agent
