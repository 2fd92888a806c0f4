// Events that were written earlier. The readers throw std::invalid_argument for an input that they
// cannot open, or that is past a limit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/input/event_lines.h"
#include "agent/input/ordered_events.h"

namespace lockblame::agent {

// "-" is standard input. It may be compressed.
InputAccount read_file(const std::string& path, const Receiver& receiver);

// This host's journal, from about `since` on.
InputAccount read_journal(event::Time since, const Receiver& receiver);

struct SavedAccount {
  std::vector<std::string> complaints;
  std::uint64_t repeats = 0;
  std::string failure;  // of the inputs that could be read only in part

  // Call it once the report is out. Throws std::invalid_argument if there was a failure.
  void fail_if_incomplete() const;
};

// Hands on each event of these inputs as OrderedEvents does, and says what was skipped. It also
// throws if there is no event at all, unless the journal was asked about a period.
SavedAccount read_saved(const std::vector<std::string>& files,
                        std::optional<event::Time> journal_since, const OrderedReceiver& receiver);

}  // namespace lockblame::agent
