#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "agent/input/ordered_events.h"
#include "agent/options/run_options.h"

namespace lockblame::agent {

// Traces the host until the duration is over, the command has ended or a signal asks to stop.
// Returns how the command failed, or nothing.
std::optional<std::string> trace_live(const TraceOptions& options,
                                      std::optional<std::chrono::nanoseconds> duration,
                                      const std::vector<std::string>& command,
                                      const OrderedReceiver& receiver);

}  // namespace lockblame::agent
