// What a package installs beside the program, written from the commands' own tables.
#pragma once

#include <string>
#include <vector>

#include "agent/commands/command.h"

namespace lockblame::agent {

std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace lockblame::agent
