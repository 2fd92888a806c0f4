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
  std::optional<event::Status> started;  // the trial trace's first status, if the probes attached

  [[nodiscard]] const bpf::CheckResult* first_fatal() const;
};

// Runs all checks. If none is fatal, it also attaches the probes briefly, to see that they work.
Examination examine(const TraceOptions& options);

// These check the cgroup mount, the container runtimes' files and journald. They load no probes, so
// they can run without privilege.
bpf::CheckResult check_cgroups(const std::filesystem::path& host_root);
bpf::CheckResult check_runtimes(const cgroup::Sources& sources);
bpf::CheckResult check_journald();

}  // namespace lockblame::agent
