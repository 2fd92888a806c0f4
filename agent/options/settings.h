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
  std::string origin;  // what an error names: the flag, the variable, or the file, line and key
  std::vector<std::string> values;
};

// By the option's name.
using OptionValues = std::map<std::string, Setting>;

// An empty variable counts as unset.
OptionValues read_variables(const OptionTable& table);

// A warning for each variable that is a slip of the finger away from an option's.
std::vector<std::string> misspelt_variables(const OptionTable& table);

// The keys are the options that have a variable. Throws std::invalid_argument, with the line.
OptionValues parse_config(const OptionTable& table, std::string_view toml, const std::string& file);
OptionValues read_config(const OptionTable& table, const std::filesystem::path& file);

// Hands each value to its option. Throws std::invalid_argument, with the origin.
void apply_settings(const OptionTable& table, const OptionValues& settings);

}  // namespace lockblame::agent
