#pragma once

#include <functional>
#include <string>
#include <vector>

namespace lockblame::agent {

// One command-line option. The same description drives its flag, its environment variable, its key
// in the config file, --help, the man page and shell completion.
struct Option {
  enum class Form {
    kSingle,   // the last value counts
    kSwitch,   // `set` gets "true" or "false"
    kRepeats,  // `set` gets each value
    kList,     // as kRepeats, and commas separate values
  };

  std::string name;   // without the dashes
  std::string value;  // what the help calls the value, as in DURATION
  std::string help;
  // Parses and stores one value, or throws std::invalid_argument. The error need not name the
  // option, because the caller adds that.
  std::function<void(const std::string&)> set;
  Form form = Form::kSingle;
  std::string shown_default;
  std::vector<std::string> choices;  // if there are any, other values are refused
  bool has_variable = false;         // if true, a LOCKBLAME_ environment variable sets it too
  // One of `choices` that may be followed by =VALUE, as in `--by time=10s`. Empty if there is none.
  std::string choice_with_value;
  std::string heading;  // what --help lists it under; empty for the first group
};

using OptionTable = std::vector<Option>;

Option switch_option(std::string name, std::string help, bool& target);

// Concatenates the tables.
OptionTable join(std::initializer_list<OptionTable> tables);

// Returns the same options, each of which can also be set by its environment variable.
OptionTable with_variables(OptionTable table);

// Returns the same options, marked so that --help and the man page list them under this heading.
OptionTable under_heading(const std::string& heading, OptionTable table);

// The option's environment variable, such as LOCKBLAME_MIN_WAIT for min-wait.
std::string variable_name(const Option& option);

// The option's help text, followed by its choices and its default.
std::string full_help(const Option& option);

}  // namespace lockblame::agent
