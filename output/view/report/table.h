#pragma once

#include <string>

#include "output/analysis/verdict.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// The default output of `report`: the verdict, the ranked sums of waits with their total, and how
// much of the waiting has a known lock and holder.
std::string table(const Summary& summary, const analysis::Verdict& verdict,
                  const Presentation& presentation);

}  // namespace lockblame::view
