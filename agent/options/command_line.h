#pragma once

#include <string>
#include <vector>

#include "agent/commands/command.h"
#include "agent/options/settings.h"

namespace lockblame::agent {

struct CommandLine {
  bool wants_help = false;
  OptionValues flags;
  Operands operands;
};

// The command's own options, plus --config if the command takes a config file.
OptionTable options_of(const Command& command);

// `arguments` are those after the command's name. Throws std::invalid_argument.
CommandLine parse_command_line(const Command& command, std::vector<std::string> arguments);

// Sets the command's options. A flag overrides an environment variable, which overrides the config
// file.
void configure(const Command& command, OptionValues flags);

}  // namespace lockblame::agent
