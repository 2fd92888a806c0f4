#include "agent/options/option.h"

#include <fmt/format.h>

#include <cctype>

#include "agent/options/values.h"

namespace lockblame::agent {

Option switch_option(std::string name, std::string help, bool& target) {
  return {.name = std::move(name),
          .help = std::move(help),
          .set = [&target](const std::string& text) { target = parse_switch(text); },
          .form = Option::Form::kSwitch};
}

OptionTable join(std::initializer_list<OptionTable> tables) {
  OptionTable all;
  for (const auto& table : tables) all.insert(all.end(), table.begin(), table.end());
  return all;
}

OptionTable with_variables(OptionTable table) {
  for (auto& option : table) option.has_variable = true;
  return table;
}

OptionTable under_heading(const std::string& heading, OptionTable table) {
  for (auto& option : table) option.heading = heading;
  return table;
}

std::string variable_name(const Option& option) {
  std::string name = "LOCKBLAME_";
  for (const char c : option.name) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

std::string full_help(const Option& option) {
  auto help = option.help;
  if (!option.choices.empty()) help += fmt::format(": {}", fmt::join(option.choices, ", "));
  if (!option.shown_default.empty()) help += fmt::format(" (default {})", option.shown_default);
  return help;
}

}  // namespace lockblame::agent
