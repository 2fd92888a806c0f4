#pragma once

#include "agent/commands/command.h"

namespace lockblame::agent {

Command identify_command();

}  // namespace lockblame::agent
