#pragma once

#include <string>
#include <vector>

#include "output/view/terminal/line.h"

namespace lockblame::view {

struct Column {
  std::string title;
  bool is_number = false;  // right-aligned, and never shortened
  int dispensable = 0;     // when room is short the highest goes first, and 0 stays
};

struct Grid {
  std::vector<Column> columns;
  std::vector<std::vector<Span>> rows;
};

// The titles and then a line for each row, none wider than `width`.
Lines lay_out(const Grid& grid, std::size_t width);

}  // namespace lockblame::view
