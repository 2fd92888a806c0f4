#include "agent/report/report_options.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "agent/options/tables.h"
#include "agent/options/values.h"

namespace lockblame::agent {
namespace {

using Form = Option::Form;
using Argument = const std::string&;

std::chrono::milliseconds parse_step(Argument text) {
  const auto step = std::chrono::floor<std::chrono::milliseconds>(parse_duration(text));
  if (step < std::chrono::milliseconds(100))
    throw std::invalid_argument("a step is at least 100ms");
  return step;
}

// Wraps each option, so that it also calls `note` with its name and each value that it accepts.
OptionTable noted(OptionTable table,
                  const std::function<void(Argument name, Argument value)>& note) {
  for (Option& option : table) {
    option.set = [note, name = option.name, set = option.set](Argument text) {
      set(text);
      note(name, text);
    };
  }
  return table;
}

Option globs(std::string name, std::string help, std::vector<std::string>& given) {
  return {std::move(name), "GLOB", std::move(help),
          [&given](Argument text) { given.push_back(text); }, Form::kList};
}

OptionTable input_options(ReportOptions& options) {
  return {
      switch_option("journal", "Read this host's journal", options.journal),
      {"duration", "DURATION", "Trace for this long",
       [&](Argument text) { options.duration = parse_duration(text); }},
      {"baseline", "FILE", "Compare with these events, as waiting per second",
       [&](Argument text) { options.baseline = text; }},
  };
}

OptionTable report_filter_options(ReportFilters& only) {
  return {
      globs("waiter", "Only waiters with this name, as a table has it", only.waiters.include),
      globs("exclude-waiter", "No waiters with this name", only.waiters.exclude),
      globs("holder", "Only waits for this workload", only.holders.include),
      globs("exclude-holder", "No waits for this workload", only.holders.exclude),
      globs("on", "Only waits on this lock or [cause], as a table has it", only.labels),
      globs("host", "Only the events of this host", only.hosts),
      globs("stack-contains", "Only rows with this function in the waiter's stack", only.frames),
      {"relation",
       "WHO",
       "Only waits in which the holder is this to the waiter",
       [&](Argument text) { only.relations.push_back(text); },
       Form::kList,
       "",
       {"self", "pod", "neighbour", "kernel", "unknown"}},
  };
}

OptionTable question_options(ReportOptions& options) {
  return {
      switch_option("verdict", "Say only what matters, who is behind it and what to do",
                    options.verdict),
      switch_option("incidents",
                    "List each incident, worst first; with --by, sum them by those keys",
                    options.incidents),
      switch_option("stalls", "List each long wait, with when it began", options.stalls),
      {"format",
       "FORMAT",
       "What to write",
       [&](Argument text) { options.format = text; },
       Form::kSingle,
       options.format,
       {"table", "csv", "json", "folded", "html", "pprof"}},
  };
}

OptionTable table_options(ReportOptions& options) {
  view::Presentation& how = options.presentation;
  const auto add_key = [&](Argument text) {
    const std::size_t equals = text.find('=');
    if (equals != text.npos) options.step = parse_step(text.substr(equals + 1));
    const analysis::Key key = analysis::parse_key(text.substr(0, equals));
    if (std::ranges::count(options.by, key) == 0) options.by.push_back(key);
  };
  const auto set_top = [&](Argument text) {
    options.top = parse_number(text, 0, std::numeric_limits<std::uint32_t>::max());
  };
  return {
      {"by", "KEY", "What makes a row; time goes by the minute, or as in time=10s", add_key,
       Form::kList, "waiter,lock,holder", analysis::key_names(), false, "time"},
      {"sort", "ORDER", "The largest of this comes first",
       [&](Argument text) { how.sort = analysis::parse_sort(text); }, Form::kSingle, "total",
       analysis::sort_names()},
      {"top", "N", "Most rows to show; 0 is all", set_top, Form::kSingle, "20 in a table, else 0"},
      {"stacks",
       "WHOSE",
       "Add the stacks of each row's heaviest wait",
       [&](Argument text) { (text == "waiter" ? how.waiter_stacks : how.holder_stacks) = true; },
       Form::kList,
       "",
       {"waiter", "holder"}},
  };
}

}  // namespace

bool applies_to_saved_events(const std::string& tracing_option) {
  return tracing_option == "stall" || tracing_option == "hang" || tracing_option == "max-stack";
}

OptionTable report_options(ReportOptions& options) {
  const auto note_filter = [&options](Argument name, Argument value) {
    options.presentation.origin.filters.emplace_back(name, value);
  };
  const auto note_tracing_option = [&options, note_filter](Argument name, Argument value) {
    options.tracing_options_given.insert(name);
    if (applies_to_saved_events(name)) note_filter(name, value);
  };
  return join({under_heading("What to show", question_options(options)),
               under_heading("What to read",
                             join({input_options(options), period_options(options.period)})),
               under_heading("Choosing by the names in a report",
                             noted(report_filter_options(options.only), note_filter)),
               under_heading("Shaping the table", table_options(options)),
               noted(filter_options(options.trace.filters), note_filter),
               noted(trace_options(options.trace), note_tracing_option),
               host_options(options.trace)});
}

}  // namespace lockblame::agent
