#pragma once

#include <string>

#include "output/event/event.h"

namespace lockblame::agent {

// RFC 3339; a local date, time or both, as in "2026-01-09 10:15"; or a duration before `now`.
// A time of day alone is the last such. Throws std::invalid_argument.
event::Time parse_moment(const std::string& text, event::Time now);

}  // namespace lockblame::agent
