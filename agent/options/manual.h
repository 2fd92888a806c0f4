// The man page and the bash completion script that a package installs. Both are generated from the
// commands' option tables.
#pragma once

#include <string>
#include <vector>

#include "agent/commands/command.h"

namespace lockblame::agent {

std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);

}  // namespace lockblame::agent
