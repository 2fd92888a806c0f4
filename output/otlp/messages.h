// Events as the protobuf messages of OTLP's logs service.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "output/event/event.h"
#include "output/otlp/settings.h"

namespace lockblame::otlp {

// Encodes the OTLP resource, which describes the agent and its host. `any` is any event of the run.
// The attributes in `given` add to the default ones, or replace them.
std::string encode_resource(const event::Event& any, Pairs given);

// Encodes one log record. To make the `records` of encode_request(), concatenate the results.
std::string encode_record(const event::Event& event, bool json_body);

std::string encode_request(std::string_view resource, std::string_view records);

struct PartialSuccess {
  std::uint64_t rejected = 0;
  std::string message;
};

// Decodes a reply that reports success. A reply that cannot be parsed counts as rejecting nothing.
PartialSuccess decode_reply(std::string_view body);

// The reason in a reply that reports an error. OTLP puts it into a Status message, but Loki and
// most proxies send plain text.
std::string decode_refusal(std::string_view body, std::string_view content_type);

}  // namespace lockblame::otlp
