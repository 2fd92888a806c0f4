#pragma once

#include <string>
#include <vector>

#include "agent/report/collector.h"
#include "agent/report/report_options.h"

namespace lockblame::agent {

// Returns a warning for each option that asks for more detail than the events record exactly, such
// as `--by thread` on events that were not split by thread.
std::vector<std::string> precision_notes(const ReportOptions& options, const Collector& collector,
                                         bool live);

// Turns on the --split options that a live trace needs for the report to be exact. For example,
// `--by thread` turns on `--split thread`.
void split_as_needed(ReportOptions& options);

}  // namespace lockblame::agent
