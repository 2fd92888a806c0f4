// Parsers of options' values. Each throws std::invalid_argument, which quotes the text.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "agent/options/run_options.h"

namespace lockblame::agent {

// Accepts durations such as 250us, 10ms, 1.5s, 2m, 1h30m, 7d or 0, up to ten years.
std::chrono::nanoseconds parse_duration(std::string_view text);

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most);

// Accepts true, yes, on or 1, and false, no, off or 0.
bool parse_switch(std::string_view text);

// Accepts one CPU's number, such as 3, or a range, such as 0-3.
std::vector<std::uint32_t> parse_cpu_range(std::string_view text);

// Accepts a kind of lock with an optional mode, such as rwsem or rwsem:write. Both lockblame's
// names and those of `perf lock contention` work.
LockKind parse_lock_kind(std::string_view text);

// Accepts 127.0.0.1:9464, [::1]:9464, localhost:9464, or :9464 for every IPv4 address.
ListenAddress parse_listen_address(std::string_view text);

}  // namespace lockblame::agent
