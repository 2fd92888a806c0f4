// `report --incidents`, in every format.
#pragma once

#include <functional>
#include <string_view>

#include "output/analysis/incident_sums.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// Each incident, worst first. Those for programs are written one by one, however many there are.
void write_incidents(const analysis::IncidentList& incidents, const Summary& summary,
                     std::string_view format, const Presentation& presentation,
                     const std::function<void(std::string_view)>& write);

// The same for incidents that were summed by these keys.
std::string incident_sums(std::vector<analysis::IncidentSum> sums, const std::vector<Key>& keys,
                          const Summary& summary, std::string_view format,
                          const Presentation& presentation);

}  // namespace lockblame::view
