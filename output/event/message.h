#pragma once

#include <string>

#include "output/event/event.h"

namespace lockblame::event {

// The one sentence for people: who waited, how long, on what, held by whom.
std::string describe(const Body& body);

}  // namespace lockblame::event
