#include "output/event/parse.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <stdexcept>

#include "output/event/json_reader.h"

namespace lockblame::event {
namespace {

namespace json = boost::json;

// Fills in the optional fields that an incident lacks, by deriving them from its other fields. It
// also keeps the share between 0 and 1.
void complete(Incident& incident, const std::string& message) {
  if (incident.finding.harm.empty()) incident.finding = {.harm = message};
  if (incident.until == Time{})
    incident.until = incident.began + std::chrono::floor<Time::duration>(incident.duration);
  incident.share = std::clamp(incident.share, 0.0, 1.0);
}

}  // namespace

std::variant<Event, Skip> from_value(const json::value& value) {
  JsonReader reader(value);
  int schema = 0;
  Type type = Type::kNone;
  reader.optional("schema", schema);
  reader.optional("type", type);
  const bool is_known = type != Type::kNone;
  if (schema > kSchema && (is_known || reader.has("run_id"))) {
    throw std::invalid_argument(
        fmt::format("the event has schema {}, but this lockblame reads schema {}: upgrade it",
                    schema, kSchema));
  }
  // An Event takes several kilobytes, so build it inside the returned object to avoid a copy.
  std::variant<Event, Skip> read(std::in_place_type<Skip>);
  if (is_known && reader.fault() == "schema") {
    read = Skip{true, "schema"};
  } else if (schema == kSchema && is_known) {
    Event& event = read.emplace<Event>();
    start_body(event.body, type, reader.has("lock"));
    layout(reader, event);
    if (auto* incident = std::get_if<Incident>(&event.body)) complete(*incident, event.message);
    if (!reader.fault().empty()) read = Skip{true, std::string(reader.fault())};
  } else {
    read = Skip{.is_ours = schema == kSchema && reader.has("run_id")};
  }
  return read;
}

std::variant<Event, Skip> from_json(std::string_view text) {
  json::error_code error;
  return from_value(json::parse(text, error));
}

}  // namespace lockblame::event
