// Conversions between the cgroup library's types and those of options and events.
#pragma once

#include "agent/options/run_options.h"
#include "cgroup/directory.h"
#include "cgroup/identity.h"
#include "cgroup/selector.h"
#include "output/event/event.h"

namespace lockblame::agent {

event::Workload to_workload(const cgroup::Identity& identity);

// Rebuilds as much of a cgroup's identity from a saved event as a Selector needs.
cgroup::Identity to_identity(const event::Workload& workload);

cgroup::Selector to_selector(const Filters& filters);

cgroup::Directory::NamingOptions to_directory_options(const TraceOptions& options);

}  // namespace lockblame::agent
