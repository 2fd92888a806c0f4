#pragma once

#include <string>
#include <vector>

#include "agent/commands/command.h"

namespace lockblame::agent {

std::string program_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace lockblame::agent
