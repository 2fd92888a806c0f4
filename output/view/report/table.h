#pragma once

#include <string>

#include "output/view/report/presentation.h"
#include "output/view/summary/summary.h"

namespace lockblame::view {

// The findings, the ranked rows with their total, and the coverage.
std::string table(const Summary& summary, const Presentation& presentation);

}  // namespace lockblame::view
