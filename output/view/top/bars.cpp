#include "output/view/top/bars.h"

#include <fmt/format.h>

namespace lockblame::view {
namespace {

using Mode = Controls::Mode;
using Hint = std::pair<std::string_view, std::string_view>;

// The most important hints come first, since a narrow terminal cuts off the last ones.
std::vector<Hint> hints(const Controls& controls) {
  if (controls.mode == Mode::kTyping) return {{"Enter", "keep"}, {"Esc", "clear"}};
  if (controls.mode != Mode::kList) return {{"Esc", "back"}, {"q", "quit"}, {"↑↓", "scroll"}};
  if (controls.can_travel) {
    return {{"q", "quit"},
            {"[ ]", "back, on"},
            {"n", "next stall"},
            {"?", "help"},
            {"Enter", "stacks"}};
  }
  return {{"q", "quit"}, {"?", "help"},   {"Enter", "stacks"},
          {"s", "sort"}, {"/", "filter"}, {"p", controls.paused ? "resume" : "pause"}};
}

Line tabs_line(const Controls& controls, bool all) {
  Line line;
  for (std::size_t i = 0; i < tabs().size(); ++i) {
    const std::string title = fmt::format("{} {}", i + 1, tabs()[i].title);
    if (i == controls.tab) line.spans.push_back({"[" + title + "] ", Style::kStrong});
    if (i != controls.tab && all) line.spans.push_back({" " + title + "  ", Style::kFaint});
  }
  line.spans.push_back({fmt::format(" by {}", name_of(controls.sort))});
  if (!controls.filter.empty()) line.spans.push_back({"  /" + controls.filter, Style::kWarning});
  return line;
}

}  // namespace

Line title_bar(const Recent& recent, const EventSource& link, bool paused, std::size_t width) {
  const std::string right = paused ? "PAUSED" : fmt::format("last {} s", recent.span().count());
  const std::string host = recent.host().empty() ? "" : "  " + recent.host();
  Line line{{{"lockblame top", Style::kStrong}, {host + "  " + link.source}}};
  line = clip(line, width - std::min(width, right.size() + 1));
  const std::size_t used = width_of(line) + right.size();
  line.spans.push_back({std::string(width - std::min(width, used), ' ') + right, Style::kStrong});
  line.inverse = true;
  return line;
}

Line tab_bar(const Controls& controls, std::size_t width) {
  return tabs_line(controls, width_of(tabs_line(controls, true)) <= width);
}

Line key_bar(const Controls& controls, std::size_t width) {
  Line line;
  if (controls.mode == Mode::kTyping) {
    line.spans.push_back({"Filter: " + controls.filter + "_  ", Style::kWarning});
  }
  for (const auto& [key, action] : hints(controls)) {
    if (width_of(line) + width_of(key) + action.size() + 3 > width) break;
    line.spans.push_back({std::string(key), Style::kStrong});
    line.spans.push_back({fmt::format(" {}  ", action), Style::kFaint});
  }
  return line;
}

}  // namespace lockblame::view
