// Values for options, as text, from flags, variables or a config file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "agent/options/option.h"

namespace lockblame::agent {

struct Setting {
  std::string origin;  // for errors: the flag, the variable, or the file, line and key
  std::vector<std::string> values;
};

// The settings, keyed by each option's name.
using OptionValues = std::map<std::string, Setting>;

// Reads each option's environment variable. One that is empty counts as unset.
OptionValues read_variables(const OptionTable& table);

// Returns a warning for each environment variable whose name looks like a typo of an option's
// variable.
std::vector<std::string> misspelt_variables(const OptionTable& table);

// A config file may set the options that have an environment variable. Throws
// std::invalid_argument, whose message gives the line.
OptionValues parse_config(const OptionTable& table, std::string_view toml, const std::string& file);
OptionValues read_config(const OptionTable& table, const std::filesystem::path& file);

// Passes each value to its option. Throws std::invalid_argument, whose message says where the bad
// value came from.
void apply_settings(const OptionTable& table, const OptionValues& settings);

}  // namespace lockblame::agent
