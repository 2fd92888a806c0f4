#include "agent/options/settings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdlib>
#include <stdexcept>

#include "agent/options/nearest.h"

namespace lockblame::agent {
namespace {

void set_one(const Option& option, const std::string& value) {
  if (value.empty()) throw std::invalid_argument("a value is empty");
  const bool has_value =
      !option.choice_with_value.empty() && value.starts_with(option.choice_with_value + '=');
  if (!option.choices.empty() && !has_value && std::ranges::count(option.choices, value) == 0) {
    throw std::invalid_argument(
        fmt::format("'{}' is not one of {}", value, fmt::join(option.choices, ", ")));
  }
  option.set(value);
}

void set_all(const Option& option, const std::vector<std::string>& values) {
  for (const auto& value : values) {
    std::vector<std::string> items{value};
    if (option.form == Option::Form::kList) boost::split(items, value, boost::is_any_of(","));
    for (const auto& item : items) set_one(option, boost::trim_copy(item));
  }
}

}  // namespace

OptionValues read_variables(const OptionTable& table) {
  OptionValues settings;
  for (const auto& option : table) {
    const auto name = variable_name(option);
    const char* value = option.has_variable ? std::getenv(name.c_str()) : nullptr;
    if (value != nullptr && *value != '\0') settings[option.name] = {name, {value}};
  }
  return settings;
}

// An unknown LOCKBLAME_ variable is never an error, because Kubernetes sets LOCKBLAME_PORT and
// others if there is a Service called lockblame.
std::vector<std::string> misspelt_variables(const OptionTable& table) {
  std::vector<std::string> known;
  for (const auto& option : table) {
    if (option.has_variable) known.push_back(variable_name(option));
  }
  std::vector<std::string> warnings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const auto name = assignment.substr(0, assignment.find('='));
    if (!name.starts_with("LOCKBLAME_") || name == "LOCKBLAME_PORT") continue;
    const auto meant = nearest(name, known);
    if (name == meant || edit_distance(name, meant) > 2) continue;
    warnings.push_back(fmt::format("ignoring {}: did you mean {}?", name, meant));
  }
  return warnings;
}

void apply_settings(const OptionTable& table, const OptionValues& settings) {
  for (const auto& option : table) {
    const auto setting = settings.find(option.name);
    if (setting == settings.end()) continue;
    try {
      set_all(option, setting->second.values);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{}: {}", setting->second.origin, error.what()));
    }
  }
}

}  // namespace lockblame::agent
