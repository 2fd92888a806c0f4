// Times and counts as people read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "output/event/event.h"

namespace lockblame::event {

// Three significant digits: "806 ms", "1.25 s", "12.0 min".
std::string format_duration(Nanos duration);

// "1 wait", "12,400 waits".
std::string format_count(std::uint64_t count, std::string_view noun);

// "12,400".
std::string format_count(std::uint64_t count);

// Formats `part` as a percentage of `whole`, such as "82%". It never rounds up to "100%" or down to
// "0%", and gives "99%" or "<1%" instead.
std::string format_share(Nanos part, Nanos whole);

// "a, b and c".
std::string list_in_words(const std::vector<std::string>& parts);

// RFC 3339 in UTC, to the millisecond.
std::string format_time(Time time);

// RFC 3339 with any offset and any number of decimals.
std::optional<Time> parse_time(std::string_view text);

}  // namespace lockblame::event
