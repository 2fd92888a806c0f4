#pragma once

#include <string>

#include "output/event/event.h"

namespace lockblame::event {

inline constexpr std::size_t kMaxEventBytes = 8000;

// Returns the event as one line of valid UTF-8, without a newline. The event is truncated if
// needed, so that the line and a newline together fit in kMaxEventBytes.
std::string to_json(const Event& event);

// Returns only a workload's fields as JSON, as `lockblame identify` prints them.
std::string to_json(const Workload& workload);

}  // namespace lockblame::event
