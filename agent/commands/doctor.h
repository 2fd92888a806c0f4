#pragma once

#include "agent/commands/command.h"

namespace lockblame::agent {

Command doctor_command();

}  // namespace lockblame::agent
