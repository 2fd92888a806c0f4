// Events that were written earlier. Each reader returns its EventLines, for the counts, and
// throws std::invalid_argument for an input that it cannot read.
#pragma once

#include <string>

#include "agent/source/event_lines.h"

namespace lockblame::agent {

// "-" is standard input.
EventLines read_file(const std::string& path, const Receiver& receiver);

// This host's journal, from about `since` on.
EventLines read_journal(event::Time since, const Receiver& receiver);

}  // namespace lockblame::agent
