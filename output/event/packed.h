// The body of an event in a compact binary form, for storing many events. The format is private to
// this process.
#pragma once

#include <string>
#include <string_view>

#include "output/event/event.h"

namespace lockblame::event {

// `details` and `figures` are stored separately because a workload's events often repeat the same
// details in each reporting interval, and only their figures change.
struct Packed {
  std::string details;  // the parties, what is waited for, the use of CPUs, and all text
  std::string figures;  // the times, counts and flags
};

// Replaces what `packed` held, and reuses its memory.
void pack(const Body& body, Packed& packed);

void unpack(std::string_view details, std::string_view figures, Body& body);

// Overwrites only the figures of `body`. The body must already hold the details that were packed
// together with these figures. The part of a row that is a Waiting never changes.
void unpack_figures(std::string_view figures, Body& body);

}  // namespace lockblame::event
