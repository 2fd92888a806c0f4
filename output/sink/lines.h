#pragma once

#include <memory>
#include <string>

#include "output/event/event.h"
#include "output/sink/background_writer.h"

namespace lockblame::sink {

// The event's JSON and a newline.
std::string json_line(const event::Event& event);

// Writes all of the line, blocking if it must, or throws std::system_error. A regular file that
// had room for only a part is cut back to where the line began.
void write_line(int descriptor, const std::string& line);

// A destination that writes lines to a descriptor that the process inherited, such as stdout. Other
// processes share the descriptor's flags, so it is not switched to non-blocking mode.
std::unique_ptr<Destination> inherited_stream(int descriptor);

}  // namespace lockblame::sink
