#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "agent/options/run_options.h"
#include "agent/source/event_lines.h"

namespace lockblame::agent {

// Traces the host until the duration is over, the command has ended or a signal asks to stop.
// Returns how the command failed, or nothing.
std::optional<std::string> trace_live(const TraceOptions& options,
                                      std::optional<std::chrono::nanoseconds> duration,
                                      const std::vector<std::string>& command,
                                      const Receiver& receiver);

}  // namespace lockblame::agent
