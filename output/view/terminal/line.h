// Styled lines of text, measured in terminal columns.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace lockblame::view {

enum class Style { kPlain, kStrong, kFaint, kWaiter, kLock, kCulprit, kAlarm, kWarning, kGood };

struct Span {
  std::string text;
  Style style = Style::kPlain;
};

struct Line {
  std::vector<Span> spans;
  bool inverse = false;
};

using Lines = std::vector<Line>;

inline constexpr std::size_t kAnyWidth = std::numeric_limits<std::size_t>::max();

struct Terminal {
  std::size_t width = kAnyWidth;
  bool colour = false;
};

std::size_t width_of(std::string_view text);
std::size_t width_of(const Line& line);

// Shortens the text to `width` by cutting out its middle, since names tend to differ at their start
// or their end.
std::string elide(std::string_view text, std::size_t width);

// Shortens the line to `width` by cutting off its end.
Line clip(Line line, std::size_t width);

// Breaks at spaces where it can.
Lines wrap(const Span& span, std::size_t width);

// Wraps the text to the right of a label.
Lines hang(const Line& label, const Span& span, std::size_t width);

void append(Lines& lines, Lines more);

// Joins the lines into text, each clipped to the terminal's width and ended by a newline. Styles
// become escape sequences only if the terminal has colour.
std::string print(const Lines& lines, const Terminal& terminal);

}  // namespace lockblame::view
