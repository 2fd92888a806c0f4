#pragma once

#include <string>

#include "agent/report/collector.h"

namespace lockblame::agent {

// `baseline` may be null.
std::string render(const ReportOptions& options, Collector& input, const Collector* baseline,
                   const view::Presentation& presentation);

}  // namespace lockblame::agent
