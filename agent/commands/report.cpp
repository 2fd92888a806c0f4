#include "agent/commands/report.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "agent/console/console.h"
#include "agent/input/live.h"
#include "agent/input/saved.h"
#include "agent/report/notes.h"
#include "agent/report/render.h"
#include "output/analysis/sums/caveats.h"

namespace lockblame::agent {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t kTableRows = 20;

void require(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

void check_usage(const ReportOptions& options, const Operands& operands, bool live) {
  const bool saved = options.journal || !operands.plain.empty();
  require(!(live && saved), "give saved events or a live trace, not both");
  require(live || saved || isatty(STDIN_FILENO) == 0,
          "give event files, --journal, --duration 10s or -- COMMAND");
  require(std::ranges::count(std::array{options.verdict, options.incidents, options.stalls,
                                        !options.baseline.empty()},
                             true) <= 1,
          "give only one of --verdict, --incidents, --stalls and --baseline");
  require(!options.verdict || options.format == "table" || options.format == "json",
          "--verdict works with the formats table and json");
  require(options.baseline.empty() || options.format == "table" || options.format == "csv" ||
              options.format == "json",
          "--baseline works with the formats table, csv and json");
  require(options.format != "html" || isatty(STDOUT_FILENO) == 0,
          "send the page to a file: add > report.html");
  if (options.format != "pprof") return;
  require(isatty(STDOUT_FILENO) == 0, "send the profile to a file: add > waits.pb.gz");
  require(!options.stalls, "a profile holds sums, so --stalls needs another format");
  require(!options.incidents, "a profile holds stacks, so --incidents needs another format");
  require(!(options.presentation.waiter_stacks && options.presentation.holder_stacks),
          "a profile holds one side's stacks: give --stacks waiter or --stacks holder");
}

// With saved events, --stall and --hang act as filters: they keep only the recorded stalls and
// hangs that lasted at least that long. A value of 0 keeps none, as it does in a live trace.
void choose_long_waits(ReportOptions& options) {
  const auto shortest = [&](const char* option, event::Nanos given) {
    if (!options.tracing_options_given.contains(option)) return event::Nanos{};
    return given == event::Nanos{} ? event::Nanos::max() : given;
  };
  options.only.shortest_stall = shortest("stall", options.trace.stall);
  options.only.shortest_hang = shortest("hang", options.trace.hang);
}

// Returns the arguments that another command would need to read the same saved events. Standard
// input has no file name, so the placeholder FILE is used for it.
Strings input_arguments(const ReportOptions& options, const Operands& operands) {
  Strings arguments = operands.plain;
  if (options.journal) arguments.insert(arguments.begin(), "--journal");
  return arguments.empty() ? Strings{"FILE"} : arguments;
}

OrderedReceiver into(Collector& collector) {
  return [&collector](const auto& event) { collector.add(event); };
}

// A table or an HTML page includes its notes and warnings. With the other formats, and with
// --verdict, they are written to standard error instead.
void write_report(const ReportOptions& options, Collector& input, const Collector* baseline,
                  Strings notes) {
  view::Presentation how = options.presentation;
  const bool shows_all =
      options.stalls || options.incidents || options.by.front() == analysis::Key::kTime;
  how.top = options.top.value_or(options.format == "table" && !shows_all ? kTableRows : 0);
  how.terminal = output_terminal();
  how.notes = std::move(notes);
  render(options, input, baseline, how);
  if (!options.verdict && options.is_for_people()) return;
  std::ranges::for_each(how.notes, remark);
  std::ranges::for_each(analysis::warnings(input.summary().runs()), remark);
}

int report(ReportOptions& options, const Operands& operands) {
  const bool live = options.duration || !operands.after_dashes.empty();
  check_usage(options, operands, live);
  if (options.by.empty() && !options.incidents) options.by = analysis::default_keys();
  live ? split_as_needed(options) : choose_long_waits(options);
  const analysis::Period period = options.period.resolve();

  std::unique_ptr<Collector> baseline;
  SavedAccount saved_baseline;
  if (!options.baseline.empty()) {
    baseline = std::make_unique<Collector>(options, options.trace.filters, analysis::Period{});
    saved_baseline = read_saved({options.baseline}, std::nullopt, into(*baseline));
    baseline->finish(saved_baseline.repeats);
  }
  Collector input(options, live ? Filters{} : options.trace.filters, period);
  std::optional<std::string> failure;
  SavedAccount saved;
  if (live) {
    failure = trace_live(options.trace, options.duration, operands.after_dashes, into(input));
  } else {
    const auto since = options.journal ? std::optional(period.from) : std::nullopt;
    options.presentation.origin.input = input_arguments(options, operands);
    saved = read_saved(operands.plain, since, into(input));
  }
  input.finish(saved.repeats);
  Strings notes = precision_notes(options, input, live);
  if (options.format == "html") std::ranges::copy(saved.complaints, std::back_inserter(notes));
  if (options.format == "html" && !saved.failure.empty()) notes.push_back(saved.failure);
  write_report(options, input, baseline.get(), std::move(notes));
  saved_baseline.fail_if_incomplete();
  saved.fail_if_incomplete();
  if (failure) throw std::runtime_error(*failure);
  return 0;
}

}  // namespace

Command report_command() {
  const auto options = std::make_shared<ReportOptions>();
  return {.name = "report",
          .summary = "Say who was stuck, why and what to do, from saved events or a short trace",
          .operands = "[FILE... | -- COMMAND]",
          .options = report_options(*options),
          .run = [options](const Operands& operands) { return report(*options, operands); },
          .examples = {{"sudo lockblame report --duration 3s", "What is wrong right now?"},
                       {"sudo lockblame report --journal --since 23:00 --until 06:00 --incidents",
                        "What happened last night?"},
                       {"lockblame report events.jsonl --by holder --relation neighbour,pod",
                        "Who hurts others most?"}}};
}

}  // namespace lockblame::agent
