#pragma once

#include <string>
#include <string_view>

#include "output/event/event.h"

namespace lockblame::event {

inline constexpr std::size_t kMaxEventBytes = 8000;

// The event's `type`.
std::string_view type_name(const Event& event);

// One line of valid UTF-8, without its newline, that fits kMaxEventBytes with it.
std::string to_json(const Event& event);

// The same with nothing cut, however long that is.
std::string to_whole_json(const Event& event);

// The workload shape alone, as `identify` prints it.
std::string to_json(const Workload& workload);

}  // namespace lockblame::event
