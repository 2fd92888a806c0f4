#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/terminal/line.h"

namespace lockblame::view {

// What a report was made from, so that a page can give the command that makes it again.
struct ReportOrigin {
  // Each filter option that was given, with its value, except for `--since` and `--until`.
  std::vector<std::pair<std::string, std::string>> filters;
  // The arguments that name the saved events, such as `--journal`. A live trace has none.
  std::vector<std::string> input;
};

// How a report shows its summary.
struct Presentation {
  Sort sort = Sort::kTotal;
  std::size_t top = 0;  // 0 is every row
  bool waiter_stacks = false;
  bool holder_stacks = false;
  Terminal terminal;
  std::vector<std::string> notes;  // remarks on the input, to show at the end of a table or page
  ReportOrigin origin;

  [[nodiscard]] std::size_t shown_of(std::size_t rows) const {
    return top == 0 ? rows : std::min(top, rows);
  }
};

}  // namespace lockblame::view
