#include "agent/report/report_options.h"

#include <algorithm>
#include <limits>

#include "agent/options/tables.h"
#include "agent/options/values.h"
#include "agent/report/moment.h"

namespace lockblame::agent {
namespace {

using Form = Option::Form;
using Text = const std::string&;

Option moment_option(std::string name, std::string help, event::Time& target) {
  return {std::move(name), "TIME", std::move(help), [&target](Text text) {
            const auto now = std::chrono::system_clock::now();
            target = parse_moment(text, std::chrono::floor<event::Time::duration>(now));
          }};
}

OptionTable input_options(ReportOptions& options) {
  return {
      switch_option("journal", "Read this host's journal", options.journal),
      {"duration", "DURATION", "Trace for this long",
       [&](Text text) { options.duration = parse_duration(text); }},
      {"baseline", "FILE", "Compare with these events, as waiting per second",
       [&](Text text) { options.baseline = text; }},
      moment_option("since", "Only events from this time on, as in 10m (ago) or '2026-01-09 10:15'",
                    options.period.from),
      moment_option("until", "Only events up to this time", options.period.to),
      {"holder", "GLOB", "Only waits for this workload",
       [&](Text text) { options.holders.push_back(text); }, Form::kList},
      {"stack-contains", "GLOB", "Only rows with this function in the waiter's stack",
       [&](Text text) { options.frames.push_back(text); }, Form::kList},
  };
}

OptionTable output_options(ReportOptions& options) {
  view::Presentation& how = options.presentation;
  const auto add_key = [&](Text text) {
    const view::Key key = view::parse_key(text);
    if (std::ranges::count(options.by, key) == 0) options.by.push_back(key);
  };
  const auto set_top = [&](Text text) {
    options.top = parse_number(text, 0, std::numeric_limits<std::uint32_t>::max());
  };
  return {
      {"by", "KEY", "What makes a row", add_key, Form::kList, "waiter,lock,holder",
       view::key_names()},
      {"sort", "ORDER", "The largest of this comes first",
       [&](Text text) { how.sort = view::parse_sort(text); }, Form::kSingle, "total",
       view::sort_names()},
      {"top", "N", "Most rows to show; 0 is all", set_top, Form::kSingle, "20 in a table, else 0"},
      {"stacks",
       "WHOSE",
       "Add the stacks of each row's heaviest wait",
       [&](Text text) { (text == "waiter" ? how.waiter_stacks : how.holder_stacks) = true; },
       Form::kList,
       "",
       {"waiter", "holder"}},
      {"format",
       "FORMAT",
       "What to write",
       [&](Text text) { options.format = text; },
       Form::kSingle,
       options.format,
       {"table", "csv", "json", "folded", "html"}},
  };
}

}  // namespace

OptionTable report_options(ReportOptions& options) {
  return join({output_options(options), input_options(options),
               filter_options(options.trace.filters), trace_options(options.trace),
               host_options(options.trace)});
}

}  // namespace lockblame::agent
