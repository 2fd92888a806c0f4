// What a summary shows, in sentences.
#pragma once

#include <string>
#include <vector>

#include "output/view/summary/summary.h"

namespace lockblame::view {

// The row of Summary::blame() that a person should see first, if there is any.
const Row* lead_row(const Summary& summary);

// Never empty. The first names the victim, the lock and the culprit.
std::vector<std::string> findings(const Summary& summary);

}  // namespace lockblame::view
