#pragma once

#include <string>

#include "output/analysis/verdict.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// The verdict, the ranked rows with their total, and the coverage.
std::string table(const Summary& summary, const analysis::Verdict& verdict,
                  const Presentation& presentation);

}  // namespace lockblame::view
