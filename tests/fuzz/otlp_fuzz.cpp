// Decoding an OTLP receiver's reply must never throw. A bad URL or list of headers may throw only
// std::invalid_argument. A URL that is accepted must not put a space or a line break into the HTTP
// request line.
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
