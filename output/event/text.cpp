#include "output/event/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <cstdint>
#include <cstring>

namespace lockblame::event {
namespace {

namespace utf = boost::nowide::utf;

// Whether every byte is printable ASCII. It tests eight bytes at a time, because nearly every name
// that is read or written comes through here.
bool is_plain_ascii(std::string_view bytes) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  std::uint64_t outside = 0;
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    outside |= word | (word - ' ' * kEachByte) | (word + kEachByte);
  }
  return (outside & 0x80 * kEachByte) == 0 &&
         std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

bool is_safe(utf::code_point point) {
  const auto within = [point](char32_t first, char32_t last) {
    return point >= first && point <= last;
  };
  const bool control = point < ' ' || within(0x7f, 0x9f);
  const bool reorders_or_breaks_lines = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  // U+FFFD, the replacement character, counts as unsafe too. Loki extracts an empty value from a
  // string that contains it.
  return utf::is_valid_codepoint(point) && !control && !reorders_or_breaks_lines && point != 0xfffd;
}

}  // namespace

std::string as_text(std::string_view bytes) {
  if (is_plain_ascii(bytes)) return std::string(bytes);
  std::string text;
  for (const auto* at = bytes.begin(); at != bytes.end();) {
    const auto* next = at;
    if (is_safe(utf::utf_traits<char>::decode(next, bytes.end()))) {
      text.append(at, next);
      at = next;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(*at++));
    }
  }
  return text;
}

std::string shorten(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  const std::string_view mark = std::string_view("...").substr(0, bytes);
  std::size_t end = bytes - mark.size();
  while (end > 0 && utf::utf_traits<char>::is_trail(text[end])) --end;
  text.resize(end);
  return text.append(mark);
}

}  // namespace lockblame::event
