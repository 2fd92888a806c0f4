#pragma once

#include <string>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// Renders the gauges lockblame_incident_seconds, _share and _info for each ongoing incident. They
// are not limited by --metrics-max-series, so no incident is left out.
std::string incident_gauges(const std::vector<event::Incident>& ongoing);

}  // namespace lockblame::agent
