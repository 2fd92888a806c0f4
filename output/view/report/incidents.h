// `report --incidents`, in every format.
#pragma once

#include <functional>
#include <string_view>

#include "output/analysis/incident_sums.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// These three give cells for the table of incidents, both here and in the HTML page. what_name() is
// the lock's name or the cause's kind. note_on() is a note such as "not over; via db".
std::string what_name(const event::Incident& incident);
Span culprit_cell(const event::Incident& incident);
std::string note_on(const event::Incident& incident);

// Writes each incident, worst first. In CSV, JSON and the folded format they are written one at a
// time, so that a long list need not fit in memory.
void write_incidents(const analysis::IncidentList& incidents, const Summary& summary,
                     std::string_view format, const Presentation& presentation,
                     const std::function<void(std::string_view)>& write);

// Formats the groups of incidents for `report --incidents --by KEYS`.
std::string incident_sums(std::vector<analysis::IncidentSum> sums, const std::vector<Key>& keys,
                          const Summary& summary, std::string_view format,
                          const Presentation& presentation);

}  // namespace lockblame::view
