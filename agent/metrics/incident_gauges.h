#pragma once

#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// The age, the share and the further facts of each ongoing incident. They have no cap, so none is
// crowded out.
std::string incident_gauges(const std::vector<event::Incident>& ongoing);

}  // namespace lockblame::agent
