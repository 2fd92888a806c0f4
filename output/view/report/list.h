#pragma once

#include <string>
#include <string_view>

#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"
#include "output/view/terminal/grid.h"

namespace lockblame::view {

struct List {
  std::string_view title;
  const Grid& grid;
  std::vector<std::string> if_empty;  // the sentences that stand in place of a grid with no rows
};

// Formats a list of stalls or incidents as a text table, with any warnings about the input. For the
// format `html`, that table is wrapped in a simple web page.
std::string list_for_people(const List& list, const Runs& runs, std::string_view format,
                            const Presentation& presentation);

}  // namespace lockblame::view
