#include "agent/options/help.h"

#include <fmt/format.h>

#include <optional>
#include <sstream>
#include <utility>

#include "agent/options/command_line.h"

namespace lockblame::agent {
namespace {

constexpr std::size_t kWidth = 80;
constexpr std::size_t kHelpColumn = 30;

std::string entry(const std::string& term, const std::string& help) {
  std::string text;
  auto line = fmt::format("  {:{}}", term + " ", kHelpColumn - 3);
  std::istringstream words(help);
  for (std::string word; words >> word;) {
    if (line.size() + word.size() >= kWidth) {
      text += line + "\n";
      line.assign(kHelpColumn - 1, ' ');
    }
    line += " " + word;
  }
  return text + line + "\n";
}

}  // namespace

std::string program_help(const std::vector<Command>& commands) {
  std::string text =
      "sudo lockblame top    shows who is stuck in the kernel now, why, and what to do\n\n"
      "usage: lockblame COMMAND [OPTION...]\n\n";
  for (const auto& command : commands) {
    text += fmt::format("  {:10}{}\n", command.name, command.summary);
  }
  return text + "\n`lockblame COMMAND --help` lists its options. There is also --version.\n";
}

std::string command_help(const Command& command) {
  auto text = fmt::format("usage: lockblame {} [OPTION...]{}{}\n\n{}.\n\n", command.name,
                          command.operands.empty() ? "" : " ", command.operands, command.summary);
  for (const Example& example : command.examples)
    text += fmt::format("  {}\n    {}\n", example.purpose, example.command_line);
  std::optional<std::string> heading;
  for (const auto& option : options_of(command)) {
    if (std::exchange(heading, option.heading) != option.heading)
      text += fmt::format("\n{}:\n", option.heading.empty() ? "Options" : option.heading);
    text += entry(fmt::format("--{} {}", option.name, option.value), full_help(option));
  }
  if (!command.takes_config) return text;
  return text +
         "\nFilters repeat and take comma lists. An option is also a variable, as in\n"
         "LOCKBLAME_MIN_WAIT. A flag beats a variable, which beats the config file.\n";
}

}  // namespace lockblame::agent
