// The body of an event in a compact binary form, for storing many events. The format is private to
// this process. Details and figures are kept apart because one waiter's rows have the same details
// in window after window, and only their figures change.
#pragma once

#include <string>
#include <string_view>

#include "output/event/event.h"

namespace lockblame::event {

// The two parts are apart because the rows of one waiter have the same details window after window,
// and only their figures change.
struct Packed {
  std::string details;  // the parties, what is waited for, and all text
  std::string figures;  // the times, counts and flags
};

// Replaces what `packed` held, and reuses its memory.
void pack(const Body& body, Packed& packed);

void unpack(std::string_view details, std::string_view figures, Body& body);

// Overwrites only the figures of `body`. The body must already hold the details that were packed
// together with these figures.
void unpack_figures(std::string_view figures, Body& body);

}  // namespace lockblame::event
