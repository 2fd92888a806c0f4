// The options of `lockblame run`, in groups that other commands can reuse. Each function returns
// options that store their values in its argument, which must outlive them. The help shows that
// argument's initial values as the defaults.
#pragma once

#include "agent/options/option.h"
#include "agent/options/run_options.h"

namespace lockblame::agent {

// The filters: --cgroup, --container and the like with their --exclude- forms, and --waits, --kind,
// --lock, --pid, --tid and --cpu.
OptionTable filter_options(Filters& filters);

// --host-root, --runtime-root and --label.
OptionTable host_options(TraceOptions& trace);

// --interval, --stall, --hang, --min-wait, --max-rows, --max-stack, --split, --host-name, --hide,
// --user-stacks and the --show- options.
OptionTable trace_options(TraceOptions& trace);

// All of the above, with --output, --duration, --metrics and --check-config.
OptionTable run_options(RunOptions& run);

}  // namespace lockblame::agent
