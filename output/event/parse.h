#pragma once

#include <boost/json/fwd.hpp>
#include <string>
#include <string_view>
#include <variant>

#include "output/event/event.h"

namespace lockblame::event {

// JSON that gave no event.
struct Skip {
  bool is_ours = false;   // but damaged, or of a type from a later release
  std::string bad_field;  // what is absent or not as the schema has it

  bool operator==(const Skip&) const = default;
};

// Its strings come back as text (see as_text), and unknown fields are ignored.
// Throws std::invalid_argument for a newer schema.
std::variant<Event, Skip> from_value(const boost::json::value& value);

// The same for the text of one event.
std::variant<Event, Skip> from_json(std::string_view text);

}  // namespace lockblame::event
