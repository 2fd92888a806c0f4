#include "output/view/terminal/grid.h"

#include <algorithm>

namespace lockblame::view {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kLongestName = 200;
// Names are shortened to this width before any column is dropped.
constexpr std::size_t kReadableName = 22;
constexpr std::size_t kShortestName = 3;

struct ShownColumn {
  std::size_t index;
  const Column* column;
  std::size_t width;
};

using ShownColumns = std::vector<ShownColumn>;

ShownColumns at_natural_widths(const Grid& grid) {
  ShownColumns all_shown;
  for (std::size_t i = 0; i < grid.columns.size(); ++i) {
    std::size_t width = width_of(grid.columns[i].title);
    for (const auto& row : grid.rows) width = std::max(width, width_of(row[i].text));
    all_shown.push_back({i, &grid.columns[i], std::min(width, kLongestName)});
  }
  return all_shown;
}

bool fits(const ShownColumns& all_shown, std::size_t width) {
  std::size_t used = 0;
  for (const ShownColumn& shown : all_shown) used += shown.width + kGap;
  return used - kGap <= width;
}

ShownColumns squeeze(ShownColumns all_shown, std::size_t width, std::size_t floor) {
  const auto give = [](const ShownColumn& shown) {
    return shown.column->is_number ? 0 : shown.width;
  };
  while (!fits(all_shown, width)) {
    ShownColumn& widest = *std::ranges::max_element(all_shown, {}, give);
    if (give(widest) <= floor) break;
    --widest.width;
  }
  return all_shown;
}

ShownColumns fit(ShownColumns all_shown, std::size_t width) {
  while (!fits(squeeze(all_shown, width, kReadableName), width)) {
    const auto spare = std::ranges::max_element(
        all_shown, {}, [](auto& shown) { return shown.column->dispensable; });
    if (spare->column->dispensable == 0) break;
    all_shown.erase(spare);
  }
  return squeeze(all_shown, width, kShortestName);
}

Line line_of(const std::vector<Span>& row, const ShownColumns& all_shown, std::size_t width) {
  Line line;
  for (const ShownColumn& shown : all_shown) {
    const Span text{elide(row[shown.index].text, shown.width), row[shown.index].style};
    const std::size_t spare = shown.width - width_of(text.text);
    const std::size_t gap = line.spans.empty() ? 0 : kGap;
    line.spans.push_back({std::string(gap + (shown.column->is_number ? spare : 0), ' ')});
    line.spans.push_back(text);
    line.spans.push_back({std::string(shown.column->is_number ? 0 : spare, ' ')});
  }
  return clip(std::move(line), width);
}

}  // namespace

Lines lay_out(const Grid& grid, std::size_t width) {
  const ShownColumns all_shown = fit(at_natural_widths(grid), width);
  std::vector<Span> titles;
  titles.reserve(grid.columns.size());
  for (const Column& column : grid.columns) titles.push_back({column.title, Style::kStrong});
  Lines lines{line_of(titles, all_shown, width)};
  for (const auto& row : grid.rows) lines.push_back(line_of(row, all_shown, width));
  return lines;
}

}  // namespace lockblame::view
