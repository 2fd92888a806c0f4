#pragma once

#include <functional>
#include <string>
#include <vector>

#include "agent/options/option.h"

namespace lockblame::agent {

// The arguments that are not options.
struct Operands {
  std::vector<std::string> plain;
  std::vector<std::string> after_dashes;  // all that follows `--`
};

struct Example {
  std::string command_line;
  std::string purpose;
};

// A subcommand, such as `report`. Constructing a Command does no work. The handlers in `options`
// store the parsed values in an object that `run` holds by shared_ptr, and later reads.
struct Command {
  std::string name;
  std::string summary;
  std::string operands;  // for the usage line, as in [PATH...]; if empty, operands are refused
  OptionTable options;
  std::function<int(const Operands&)> run;  // returns the exit status
  bool takes_config = false;                // adds --config
  std::vector<Example> examples;
};

// In the order that the help lists them.
std::vector<Command> all_commands();

}  // namespace lockblame::agent
