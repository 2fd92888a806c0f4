#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "agent/input/event_filter.h"
#include "agent/options/option.h"
#include "agent/options/run_options.h"
#include "agent/report/moment.h"
#include "output/view/report/presentation.h"

namespace lockblame::agent {

struct ReportOptions {
  // A short trace can afford more detail than a permanent agent: 1 s windows, no merging of small
  // sums, and whole stacks.
  TraceOptions trace{
      .interval = std::chrono::seconds(1), .min_wait = {}, .max_rows = 0, .max_stack = 48};
  bool journal = false;
  std::optional<std::chrono::nanoseconds> duration;
  TypedPeriod period;
  ReportFilters only;
  bool verdict = false;
  bool incidents = false;
  bool stalls = false;
  std::chrono::milliseconds step = std::chrono::minutes(1);
  std::set<std::string> tracing_options_given;
  std::vector<analysis::Key> by;  // if empty, the default keys are used
  std::string format = "table";
  std::optional<std::size_t> top;
  view::Presentation presentation;
  std::string baseline;

  [[nodiscard]] bool is_for_people() const { return format == "table" || format == "html"; }
};

// Whether a tracing option, such as "stall", also has an effect when `report` reads saved events.
// Most do not.
bool applies_to_saved_events(const std::string& tracing_option);

OptionTable report_options(ReportOptions& options);

}  // namespace lockblame::agent
