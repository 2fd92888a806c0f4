#pragma once

#include "agent/commands/command.h"

namespace lockblame::agent {

Command top_command();

}  // namespace lockblame::agent
