#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/terminal/line.h"

namespace lockblame::view {

// How a report shows its summary.
struct Presentation {
  Sort sort = Sort::kTotal;
  std::size_t top = 0;  // 0 is every row
  bool waiter_stacks = false;
  bool holder_stacks = false;
  Terminal terminal;
  std::vector<std::string> notes;  // about the input, for the end of a table or page

  [[nodiscard]] std::size_t shown_of(std::size_t rows) const {
    return top == 0 ? rows : std::min(top, rows);
  }
};

}  // namespace lockblame::view
