#pragma once

#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::sink {

// The fields of an event's journal entry, each as NAME=value. No field contains a newline.
std::vector<std::string> journal_fields(const event::Event& event, bool json_message);

}  // namespace lockblame::sink
