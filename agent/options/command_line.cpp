#include "agent/options/command_line.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <stdexcept>

#include "agent/options/nearest.h"

namespace lockblame::agent {
namespace {

void declare(CLI::App& parser, const OptionTable& table) {
  parser.allow_extras();
  for (const auto& option : table) {
    if (option.form == Option::Form::kSwitch) {
      parser.add_flag("--" + option.name);
    } else {
      parser.add_option("--" + option.name)->type_name(option.value)->take_all();
    }
  }
}

OptionValues flags_given(const CLI::App& parser, const OptionTable& table) {
  OptionValues flags;
  for (const auto& option : table) {
    auto values = parser.get_option("--" + option.name)->results();
    if (values.empty()) continue;
    const bool repeats =
        option.form == Option::Form::kList || option.form == Option::Form::kRepeats;
    if (!repeats) values.erase(values.begin(), values.end() - 1);
    flags[option.name] = {"--" + option.name, std::move(values)};
  }
  return flags;
}

void refuse_unknown_flag(const OptionTable& table, const std::string& argument) {
  if (argument.size() < 2 || !argument.starts_with('-')) return;
  std::vector<std::string> known{"--help"};
  for (const auto& option : table) known.push_back("--" + option.name);
  const auto flag = argument.substr(0, argument.find('='));
  throw std::invalid_argument(fmt::format("unknown option {}{}", flag,
                                          suggestion(flag, known, "--help lists the options")));
}

void refuse_operands(const Command& command, const std::vector<std::string>& operands) {
  if (!command.operands.empty() || operands.empty()) return;
  throw std::invalid_argument(
      fmt::format("'{}' is not an option, and {} takes nothing else", operands[0], command.name));
}

std::vector<std::string> cut_after_dashes(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return {};
  std::vector<std::string> after(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return after;
}

// Refuses an argument such as `--cgroup=`, for which CLI11 would take the next argument as the
// value.
void refuse_empty_value(const std::string& argument) {
  if (!argument.starts_with("--") || argument.find('=') != argument.size() - 1) return;
  throw std::invalid_argument(argument.substr(0, argument.size() - 1) + ": a value is empty");
}

}  // namespace

OptionTable options_of(const Command& command) {
  if (!command.takes_config) return command.options;
  const Option config{"config", "FILE", "A TOML file whose keys are these options' names",
                      [](const std::string&) {}};
  return join({with_variables({config}), command.options});
}

CommandLine parse_command_line(const Command& command, std::vector<std::string> arguments) {
  const auto table = options_of(command);
  const auto after_dashes = cut_after_dashes(arguments);
  std::ranges::for_each(arguments, refuse_empty_value);
  CLI::App parser;
  declare(parser, table);
  try {
    parser.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.wants_help = true};
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what());
  }
  for (const auto& extra : parser.remaining()) refuse_unknown_flag(table, extra);
  refuse_operands(command, parser.remaining());
  refuse_operands(command, after_dashes);
  return {.flags = flags_given(parser, table), .operands = {parser.remaining(), after_dashes}};
}

void configure(const Command& command, OptionValues flags) {
  const auto table = options_of(command);
  OptionValues settings = std::move(flags);
  settings.merge(read_variables(table));
  if (command.takes_config && settings.contains("config")) {
    settings.merge(read_config(table, settings["config"].values.back()));
  }
  apply_settings(table, settings);
}

}  // namespace lockblame::agent
