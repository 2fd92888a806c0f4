#pragma once

#include <string>
#include <vector>

#include "output/view/terminal/line.h"

namespace lockblame::view {

struct Column {
  std::string title;
  bool is_number = false;  // right-aligned, and never shortened
  // If the grid is too wide, the column with the highest value here is dropped first. A column with
  // 0 is never dropped.
  int dispensable = 0;
};

struct Grid {
  std::vector<Column> columns;
  std::vector<std::vector<Span>> rows;
};

// The titles and then a line for each row, none wider than `width`.
Lines lay_out(const Grid& grid, std::size_t width);

}  // namespace lockblame::view
