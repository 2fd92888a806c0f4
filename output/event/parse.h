#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "output/event/event.h"

namespace lockblame::event {

inline constexpr std::size_t kMaxNesting = 32;

// A line that gave no event: it is not ours or was cut off, unless a member says otherwise.
struct Skip {
  bool elided = false;    // our journal entry, whose long fields `journalctl` left out
  std::string bad_field;  // our event, in which this is absent or not as the schema has it

  bool operator==(const Skip&) const = default;
};

// Reads an event, alone or behind a log prefix, or the `journalctl -o json` entry that carries one.
// Its strings come back as text (see as_text), and unknown fields are ignored.
// Throws std::invalid_argument for a newer schema and for nesting past kMaxNesting.
std::variant<Event, Skip> from_json(std::string_view line);

}  // namespace lockblame::event
