#pragma once

#include <string>
#include <vector>

#include "agent/report/collector.h"
#include "agent/report/report_options.h"

namespace lockblame::agent {

// Where the options ask for more than the events can tell exactly.
std::vector<std::string> precision_notes(const ReportOptions& options, const Collector& collector,
                                         bool live);

// Makes a live trace keep apart what the report's rows keep apart.
void split_as_needed(ReportOptions& options);

}  // namespace lockblame::agent
