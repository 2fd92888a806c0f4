#pragma once

#include <string>
#include <string_view>

namespace lockblame::event {

// Makes a name that a workload chose safe to write anywhere: invalid UTF-8 and control characters
// become the text \xNN. Applying it twice changes nothing.
std::string as_text(std::string_view bytes);

// Cuts valid UTF-8 to at most `bytes` bytes, between characters, and marks the cut with "...".
std::string shorten(std::string text, std::size_t bytes);

}  // namespace lockblame::event
