#pragma once

#include "output/analysis/incident_list.h"
#include "output/view/analysis_names.h"
#include "output/view/page/holder_aliases.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// Gives the page its verdict, and the incidents among which a narrowed view chooses.
void write_findings(PageData& data, const Summary& summary, const analysis::IncidentList& incidents,
                    HolderAliases& aliases);

}  // namespace lockblame::view
