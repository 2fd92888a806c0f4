#pragma once

#include "agent/report/collector.h"

namespace lockblame::agent {

// Writes the report to standard output. `baseline` may be null.
void render(const ReportOptions& options, Collector& input, const Collector* baseline,
            const view::Presentation& presentation);

}  // namespace lockblame::agent
