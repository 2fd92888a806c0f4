#pragma once

#include "output/analysis/verdict.h"
#include "output/view/terminal/line.h"

namespace lockblame::view {

// Formats the worst incident with its advice. After an empty line come the next few incidents, and
// the caveats on what could not be seen.
Lines verdict_lines(const analysis::Verdict& verdict, std::size_t width);

std::string verdict_json(const analysis::Verdict& verdict);

}  // namespace lockblame::view
