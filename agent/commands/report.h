#pragma once

#include "agent/commands/command.h"

namespace lockblame::agent {

Command report_command();

}  // namespace lockblame::agent
