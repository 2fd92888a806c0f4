#pragma once

#include "output/analysis/verdict.h"
#include "output/view/terminal/line.h"

namespace lockblame::view {

// The worst incident with its advice. The next few, and the caveats, follow after an empty line.
Lines verdict_lines(const analysis::Verdict& verdict, std::size_t width);

std::string verdict_json(const analysis::Verdict& verdict);

}  // namespace lockblame::view
