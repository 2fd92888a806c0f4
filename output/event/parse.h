#pragma once

#include <boost/json/fwd.hpp>
#include <string>
#include <string_view>
#include <variant>

#include "output/event/event.h"

namespace lockblame::event {

// Says why a piece of JSON could not be read as an event.
struct Skip {
  // True if lockblame wrote the JSON, but it is damaged or has a type from a later release.
  bool is_ours = false;
  std::string bad_field;  // the path of a field that is missing or breaks the schema

  bool operator==(const Skip&) const = default;
};

// Reads one event. Its strings are made safe with as_text(), and unknown fields are ignored. Throws
// std::invalid_argument if the event has a newer schema.
std::variant<Event, Skip> from_value(const boost::json::value& value);

// Like from_value(), but parses the JSON text first.
std::variant<Event, Skip> from_json(std::string_view text);

}  // namespace lockblame::event
