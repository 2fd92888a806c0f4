// A receiver's reply never throws, and a bad URL or header throws only what is caught.
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "output/otlp/messages.h"
#include "output/otlp/settings.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace otlp = lockblame::otlp;
  const std::string text(data, data + size);
  otlp::decode_reply(text);
  try {
    if (size % 2 == 0) {
      otlp::parse_pairs(text, "headers");
    } else if (otlp::endpoint_at("http://" + text, true).target.find_first_of("\r\n ") !=
               text.npos) {
      std::abort();
    }
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}
