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

using Slots = std::vector<ShownColumn>;

Slots natural_slots(const Grid& grid) {
  Slots slots;
  for (std::size_t i = 0; i < grid.columns.size(); ++i) {
    std::size_t width = width_of(grid.columns[i].title);
    for (const auto& row : grid.rows) width = std::max(width, width_of(row[i].text));
    slots.push_back({i, &grid.columns[i], std::min(width, kLongestName)});
  }
  return slots;
}

bool fits(const Slots& slots, std::size_t width) {
  std::size_t used = 0;
  for (const ShownColumn& slot : slots) used += slot.width + kGap;
  return used - kGap <= width;
}

Slots squeeze(Slots slots, std::size_t width, std::size_t floor) {
  const auto give = [](const ShownColumn& slot) { return slot.column->is_number ? 0 : slot.width; };
  while (!fits(slots, width)) {
    ShownColumn& widest = *std::ranges::max_element(slots, {}, give);
    if (give(widest) <= floor) break;
    --widest.width;
  }
  return slots;
}

Slots fit(Slots slots, std::size_t width) {
  while (!fits(squeeze(slots, width, kReadableName), width)) {
    const auto spare =
        std::ranges::max_element(slots, {}, [](auto& slot) { return slot.column->dispensable; });
    if (spare->column->dispensable == 0) break;
    slots.erase(spare);
  }
  return squeeze(slots, width, kShortestName);
}

Line line_of(const std::vector<Span>& row, const Slots& slots, std::size_t width) {
  Line line;
  for (const ShownColumn& slot : slots) {
    const Span text{elide(row[slot.index].text, slot.width), row[slot.index].style};
    const std::size_t spare = slot.width - width_of(text.text);
    const std::size_t gap = line.spans.empty() ? 0 : kGap;
    line.spans.push_back({std::string(gap + (slot.column->is_number ? spare : 0), ' ')});
    line.spans.push_back(text);
    line.spans.push_back({std::string(slot.column->is_number ? 0 : spare, ' ')});
  }
  return clip(std::move(line), width);
}

}  // namespace

Lines lay_out(const Grid& grid, std::size_t width) {
  const Slots slots = fit(natural_slots(grid), width);
  std::vector<Span> titles;
  titles.reserve(grid.columns.size());
  for (const Column& column : grid.columns) titles.push_back({column.title, Style::kStrong});
  Lines lines{line_of(titles, slots, width)};
  for (const auto& row : grid.rows) lines.push_back(line_of(row, slots, width));
  return lines;
}

}  // namespace lockblame::view
