#pragma once

#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::sink {

// An event as one journal entry: NAME=value, none with a newline in it.
std::vector<std::string> journal_fields(const event::Event& event, bool json_message);

}  // namespace lockblame::sink
