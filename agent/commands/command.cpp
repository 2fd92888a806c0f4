#include "agent/commands/command.h"

#include "agent/commands/identify.h"
#include "agent/commands/report.h"
#include "agent/commands/run.h"

namespace lockblame::agent {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(run_command());
  commands.push_back(report_command());
  commands.push_back(identify_command());
  return commands;
}

}  // namespace lockblame::agent
