#include "agent/commands/command.h"

#include "agent/commands/run.h"

namespace lockblame::agent {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(run_command());
  return commands;
}

}  // namespace lockblame::agent
