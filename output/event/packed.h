// The body of an event as a few bytes, for keeping many of them. The bytes never leave the process.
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

// Gives new figures to a body that has the details with which these were packed. Its parties and
// what it waits for are not touched.
void unpack_figures(std::string_view figures, Body& body);

}  // namespace lockblame::event
