#pragma once

#include "agent/options/run_options.h"

namespace lockblame::agent {

// Opens the sinks and the metrics port, then traces until a signal or the duration's end.
void trace_until_stopped(const RunOptions& options);

}  // namespace lockblame::agent
