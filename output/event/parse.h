#pragma once

#include <cstddef>
#include <string_view>
#include <variant>

#include "output/event/event.h"

namespace lockblame::event {

inline constexpr std::size_t kMaxNesting = 32;

// Why a line gave no event.
enum class Skip {
  kForeign,  // not ours, cut off or damaged
  kElided,   // our journal entry, whose long fields `journalctl` left out for want of --all
};

// Reads an event, alone or behind a log prefix, or the `journalctl -o json` entry that carries one.
// Its strings come back as text (see as_text), and unknown fields are ignored.
// Throws std::invalid_argument for a newer schema and for nesting past kMaxNesting.
std::variant<Event, Skip> from_json(std::string_view line);

}  // namespace lockblame::event
