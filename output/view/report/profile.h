#pragma once

#include <string>

#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// Returns a gzipped profile in pprof's format. The summary's last key must be a stack, and its
// other keys become each sample's labels.
std::string profile(const Summary& summary, const Presentation& presentation);

}  // namespace lockblame::view
