// The names from output/analysis that the views use most.
#pragma once

#include "output/analysis/sums/caveats.h"

namespace lockblame::view {

using analysis::Cell;
using analysis::Key;
using analysis::Period;
using analysis::Runs;
using analysis::Sort;
using analysis::Sum;
using analysis::Summary;
using analysis::Sums;
using analysis::Wording;

}  // namespace lockblame::view
