#include "agent/options/tables.h"

#include <fmt/chrono.h>

#include <stdexcept>

#include "agent/options/values.h"
#include "cgroup/sources.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using Form = Option::Form;
using Nanos = std::chrono::nanoseconds;

std::string as_typed(Nanos time) {
  if (time == 0s) return "0";
  return time % 1s == 0s ? fmt::format("{}s", time / 1s) : fmt::format("{}ms", time / 1ms);
}

enum class Zero { kAllowed, kRefused };

Option duration_option(std::string name, std::string help, Nanos& target, Nanos least, Zero zero) {
  const auto set = [&target, least, zero](const std::string& text) {
    target = parse_duration(text);
    if (target >= least || (target == 0s && zero == Zero::kAllowed)) return;
    throw std::invalid_argument(fmt::format("'{}' is under the least, {}", text, as_typed(least)));
  };
  return {std::move(name), "DURATION", std::move(help), set, Form::kSingle, as_typed(target)};
}

Option count_option(std::string name, std::string help, std::size_t& target, std::size_t least,
                    std::size_t most) {
  const auto set = [=, &target](const auto& text) { target = parse_number(text, least, most); };
  return {std::move(name), "N", std::move(help), set, Form::kSingle, std::to_string(target)};
}

// Makes an option that takes a list of words, as in `--hide stack,process`. Each word sets its flag
// in `flags` to true.
Option words_option(std::string name, std::string help, const std::map<std::string, bool*>& flags) {
  Option option{std::move(name), "WHAT", std::move(help),
                [flags](const std::string& word) { *flags.at(word) = true; }, Form::kList};
  for (const auto& [word, flag] : flags) option.choices.push_back(word);
  return option;
}

std::filesystem::path existing_folder(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return path;
  throw std::invalid_argument(
      fmt::format("{}: {}", path, error ? error.message() : "Not a directory"));
}

void add_runtime_root(TraceOptions& trace, const std::string& text) {
  const auto equals = text.find('=');
  if (equals == 0 || equals == text.npos || equals + 1 == text.size()) {
    throw std::invalid_argument(
        fmt::format("'{}' is not RUNTIME=DIR, as in docker=/data/docker", text));
  }
  trace.runtime_roots[text.substr(0, equals)] = text.substr(equals + 1);
  cgroup::check({.runtime_roots = trace.runtime_roots});
}

OptionTable agent_options(RunOptions& run) {
  const auto add_outputs = [&](const std::string& text) {
    for (auto& spec : sink::parse_specs(text)) run.outputs.push_back(std::move(spec));
  };
  return with_variables({
      {"output", "SINK",
       "Where events go: stdout, file:PATH, journald, unix-listen[:PATH], unix-connect:PATH, "
       "otlp[:URL] or kubernetes, then any ,KEY=VALUE",
       add_outputs, Form::kRepeats, "stdout"},
      {"duration", "DURATION", "Stop after this long",
       [&](const std::string& text) { run.duration = parse_duration(text); }},
      {"metrics", "ADDRESS:PORT", "Serve /metrics, /healthz and /readyz",
       [&](const std::string& text) { run.metrics = parse_listen_address(text); }},
      count_option("metrics-max-series", "Most label sets a metric; the rest count as (other)",
                   run.metrics_max_series, 1, 100'000),
  });
}

}  // namespace

OptionTable host_options(TraceOptions& trace) {
  return under_heading(
      "Finding the names of containers",
      with_variables({
          {"host-root", "DIR", "Where the host's /sys/fs/cgroup, /run and /var are mounted",
           [&](const std::string& text) { trace.host_root = existing_folder(text); }, Form::kSingle,
           trace.host_root},
          {"runtime-root", "RUNTIME=DIR", "A runtime's data root, if it was moved",
           [&](const std::string& text) { add_runtime_root(trace, text); }, Form::kList},
          {"label", "KEY", "A container label to copy into events",
           [&](const std::string& text) { trace.labels.push_back(text); }, Form::kList},
      }));
}

OptionTable trace_options(TraceOptions& trace) {
  return under_heading(
      "How to trace",
      with_variables({
          duration_option("interval", "How often the waits are summed and sent; at least 100ms",
                          trace.interval, 100ms, Zero::kRefused),
          duration_option(
              "stall",
              "Report one wait for a lock at once if it lasts this long; at least 1ms, 0 is off",
              trace.stall, 1ms, Zero::kAllowed),
          duration_option(
              "hang", "Report any other wait at once if it lasts this long; at least 1ms, 0 is off",
              trace.hang, 1ms, Zero::kAllowed),
          duration_option(
              "min-wait",
              "Waits that add up to less in one interval are merged, without their details",
              trace.min_wait, 0s, Zero::kAllowed),
          count_option("max-rows", "Most rows with details in one interval; 0 is no limit",
                       trace.max_rows, 0, 1'000'000),
          count_option("max-stack", "Most functions in a kernel stack, 0 to 48", trace.max_stack, 0,
                       48),
          words_option("split", "Keep these apart too, so that totals by them are exact",
                       {{"thread", &trace.split.thread},
                        {"instance", &trace.split.instance},
                        {"caller", &trace.split.caller}}),
          {"host-name", "NAME", "The host's name in events, where the agent's own is a pod's",
           [&](const std::string& text) { trace.host_name = text; }},
          words_option("hide", "Leave out of events",
                       {{"instance", &trace.hide.instance},
                        {"stack", &trace.hide.stack},
                        {"process", &trace.hide.process},
                        {"holder", &trace.hide.holder}}),
          switch_option("show-addresses",
                        "Add lock.address; kernel addresses in logs help an attacker",
                        trace.show_addresses),
          switch_option("user-stacks", "Add the programs' own functions to stalls and hangs",
                        trace.user_stacks),
          switch_option("show-command-lines",
                        "Add command lines to stalls and hangs; arguments can hold secrets",
                        trace.show_command_lines),
      }));
}

OptionTable run_options(RunOptions& run) {
  return join({agent_options(run),
               {switch_option("check-config", "Validate the options and exit, loading nothing",
                              run.check_config)},
               trace_options(run.trace),
               filter_options(run.trace.filters),
               host_options(run.trace)});
}

}  // namespace lockblame::agent
