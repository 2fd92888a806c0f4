#pragma once

#include "agent/commands/command.h"

namespace lockblame::agent {

Command run_command();

}  // namespace lockblame::agent
