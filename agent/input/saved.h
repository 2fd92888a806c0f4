// Reads events that were saved earlier. These functions throw std::invalid_argument for an input
// that they cannot open, or that exceeds a limit such as that on a line's length.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "agent/input/event_lines.h"
#include "agent/input/ordered_events.h"

namespace lockblame::agent {

// The path "-" means standard input. The input may be compressed.
InputAccount read_file(const std::string& path, const EventReceiver& receiver);

// Reads this host's journal, starting two minutes before `since`.
InputAccount read_journal(event::Time since, const EventReceiver& receiver);

struct SavedAccount {
  std::vector<std::string> complaints;
  std::uint64_t repeats = 0;
  std::string failure;  // describes the inputs that could be read only in part

  // Throws std::invalid_argument if an input could be read only in part. Call this after writing
  // the report, so that the user still gets what could be read.
  void fail_if_incomplete() const;
};

// Passes each event of the inputs to `receiver`, in order and without duplicates (see
// OrderedEvents), and reports on standard error what was skipped. Also throws if there are no
// events at all, unless the journal was read with --since.
SavedAccount read_saved(const std::vector<std::string>& files,
                        std::optional<event::Time> journal_since, const OrderedReceiver& receiver);

}  // namespace lockblame::agent
