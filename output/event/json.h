#pragma once

#include <string>

#include "output/event/event.h"

namespace lockblame::event {

inline constexpr std::size_t kMaxEventBytes = 8000;

// One line of valid UTF-8, without its newline, that fits kMaxEventBytes with it.
std::string to_json(const Event& event);

// The workload shape alone, as `identify` prints it.
std::string to_json(const Workload& workload);

}  // namespace lockblame::event
