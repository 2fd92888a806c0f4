#include "output/view/terminal/line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <clocale>
#include <cwchar>

namespace lockblame::view {
namespace {

constexpr std::string_view kEllipsis = "…";

// The ANSI codes for each value of the enum Style, in the same order.
constexpr std::array<std::string_view, 9> kAnsi{"",     "1",    "2",  "36", "33",
                                                "1;31", "1;31", "33", "32"};

// How many terminal columns a character takes. It asks in a UTF-8 locale, because events are UTF-8
// whatever the locale of the process is.
std::size_t columns(char32_t point) {
  if (point < 0x80) return 1;
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kUtf8);
  const int width = wcwidth(static_cast<wchar_t>(point));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

std::size_t take_character(const char*& at, const char* end) {
  return columns(boost::nowide::utf::utf_traits<char>::decode(at, end));
}

// The longest start of the text that fits.
std::string_view head(std::string_view text, std::size_t width) {
  const char* end = text.begin();
  for (std::size_t used = 0; end != text.end();) {
    const char* next = end;
    used += take_character(next, text.end());
    if (used > width) break;
    end = next;
  }
  return {text.begin(), end};
}

std::string_view tail(std::string_view text, std::size_t width) {
  const char* start = text.begin();
  for (std::size_t left = width_of(text); left > width;) left -= take_character(start, text.end());
  return {start, text.end()};
}

}  // namespace

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char* at = text.begin(); at != text.end();) width += take_character(at, text.end());
  return width;
}

std::size_t width_of(const Line& line) {
  std::size_t width = 0;
  for (const Span& span : line.spans) width += width_of(span.text);
  return width;
}

std::string elide(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  if (width == 0) return "";
  const std::string_view start = head(text, width / 2);
  return fmt::format("{}{}{}", start, kEllipsis, tail(text, width - 1 - width_of(start)));
}

Line clip(Line line, std::size_t width) {
  if (width_of(line) <= width) return line;
  Line clipped{.inverse = line.inverse};
  if (width == 0) return clipped;
  for (std::size_t room = width - 1; const Span& span : line.spans) {
    const std::string_view kept = head(span.text, room);
    clipped.spans.push_back({std::string(kept), span.style});
    if (kept.size() < span.text.size()) break;
    room -= width_of(kept);
  }
  clipped.spans.back().text += kEllipsis;
  return clipped;
}

Lines wrap(const Span& span, std::size_t width) {
  const std::size_t room = std::max<std::size_t>(width, 2);  // a character takes up to 2 columns
  Lines lines;
  for (std::string_view rest = span.text; !rest.empty();) {
    std::string_view part = head(rest, room);
    const std::size_t space = rest.rfind(' ', part.size());
    if (part.size() < rest.size() && space != std::string_view::npos) part = rest.substr(0, space);
    lines.push_back({{{std::string(part), span.style}}});
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', part.size())));
  }
  return lines;
}

Lines hang(const Line& label, const Span& span, std::size_t width) {
  const std::size_t indent = width_of(label);
  Lines lines = wrap(span, width - std::min(width, indent));
  for (Line before = label; Line & line : lines) {
    line.spans.insert(line.spans.begin(), before.spans.begin(), before.spans.end());
    before = {{{std::string(indent, ' ')}}};
  }
  return lines;
}

void append(Lines& lines, Lines more) {
  std::ranges::move(more, std::back_inserter(lines));
}

std::string print(const Lines& lines, const Terminal& terminal) {
  std::string out;
  for (const Line& line : lines) {
    for (const Span& span : clip(line, terminal.width).spans) {
      const std::string_view code = kAnsi.at(static_cast<std::size_t>(span.style));
      const bool styled = terminal.colour && !code.empty();
      out += styled ? fmt::format("\x1b[{}m{}\x1b[0m", code, span.text) : span.text;
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  return out;
}

}  // namespace lockblame::view
