#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "output/sink/spec.h"

namespace lockblame::sink {

// Throws std::invalid_argument, naming the sink, for what can be seen to be wrong without changing
// anything: a missing folder, the wrong kind of file, an unknown group or a place given twice.
void check_places(const std::vector<Spec>& specs);

// By name or number. Throws std::runtime_error.
gid_t group_id(const std::string& group);

}  // namespace lockblame::sink
