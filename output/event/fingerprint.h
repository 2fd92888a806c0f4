#pragma once

#include <cstdint>

#include "output/event/event.h"

namespace lockblame::event {

// The same for every copy of an event, whichever sink numbered it and however it was saved.
std::uint64_t fingerprint(const Event& event);

}  // namespace lockblame::event
