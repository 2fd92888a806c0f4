#pragma once

#include <optional>
#include <vector>

#include "agent/options/run_options.h"
#include "bpf/tracer/host_check.h"
#include "cgroup/sources.h"
#include "output/event/event.h"

namespace lockblame::agent {

struct Examination {
  std::vector<bpf::CheckResult> findings;
  std::optional<event::Status> started;  // if the probes could be attached

  [[nodiscard]] const bpf::CheckResult* first_fatal() const;
};

// Runs all checks. If none is fatal, it also attaches the probes briefly, to see that they work.
Examination examine(const TraceOptions& options);

// The checks of user space, which need no privilege.
bpf::CheckResult check_cgroups(const std::filesystem::path& host_root);
bpf::CheckResult check_runtimes(const cgroup::Sources& sources);
bpf::CheckResult check_journald();

}  // namespace lockblame::agent
