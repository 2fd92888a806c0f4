#pragma once

#include "output/analysis/incident_list.h"
#include "output/view/analysis_names.h"
#include "output/view/page/holder_aliases.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// Writes the verdict and the list of incidents. The page's script filters that list when the reader
// narrows the view.
void write_findings(PageData& data, const Summary& summary, const analysis::IncidentList& incidents,
                    HolderAliases& aliases);

}  // namespace lockblame::view
