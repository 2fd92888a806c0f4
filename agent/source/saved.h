// Events that were written earlier. The readers throw std::invalid_argument for an input that they
// cannot read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/source/event_lines.h"

namespace lockblame::agent {

// "-" is standard input. It may be compressed.
InputAccount read_file(const std::string& path, const Receiver& receiver);

// This host's journal, from about `since` on.
InputAccount read_journal(event::Time since, const Receiver& receiver);

struct SavedAccount {
  std::vector<std::string> complaints;
  std::uint64_t repeats = 0;
};

// Hands on each event of these inputs once, as DistinctEvents does, and says what was skipped.
// It also throws if there is no event at all.
SavedAccount read_saved(const std::vector<std::string>& files,
                        std::optional<event::Time> journal_since, const Receiver& receiver);

}  // namespace lockblame::agent
