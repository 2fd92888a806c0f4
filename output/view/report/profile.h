#pragma once

#include <string>

#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// A gzipped profile in pprof's format, of a summary whose last key is a stack. The others are each
// sample's labels.
std::string profile(const Summary& summary, const Presentation& presentation);

}  // namespace lockblame::view
