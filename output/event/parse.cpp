#include "output/event/parse.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <stdexcept>

#include "output/event/json_reader.h"

namespace lockblame::event {
namespace {

namespace json = boost::json;

std::optional<Body> body_for(std::string_view type) {
  if (type == "contention") return Contention{};
  if (type == "blocking") return Contention{.blocking = true};
  if (type == "stall") return Stall{};
  if (type == "hang") return Stall{.hang = true};
  if (type == "pressure") return Pressure{};
  if (type == "status") return Status{};
  return std::nullopt;
}

}  // namespace

std::variant<Event, Skip> from_value(const json::value& value) {
  JsonReader reader(value);
  int schema = 0;
  std::string type;
  reader.optional("schema", schema);
  reader.optional("type", type);
  auto body = body_for(type);
  if (body && reader.fault() == "schema") return Skip{true, "schema"};
  if (schema < kSchema) return Skip{};
  if (!body && !value.get_object().contains("run_id")) return Skip{};
  if (schema > kSchema) {
    throw std::invalid_argument(
        fmt::format("the event has schema {}, but this lockblame reads schema {}: upgrade it",
                    schema, kSchema));
  }
  if (!body) return Skip{.is_ours = true};
  std::variant<Event, Skip> read = Event{.body = std::move(*body)};
  layout(reader, std::get<Event>(read));
  if (!reader.fault().empty()) read = Skip{true, std::string(reader.fault())};
  return read;
}

std::variant<Event, Skip> from_json(std::string_view text) {
  json::error_code error;
  return from_value(json::parse(text, error));
}

}  // namespace lockblame::event
