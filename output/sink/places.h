#pragma once

#include <sys/types.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "output/sink/spec.h"

namespace lockblame::sink {

// A folder is missing, which another service may yet make.
struct NotThereYet : std::runtime_error {
  using runtime_error::runtime_error;
};

// Throws std::invalid_argument, naming the sink, for what can be seen to be wrong without changing
// anything: a missing folder, the wrong kind of file, an unknown group or a place given twice.
void check_places(const std::vector<Spec>& specs);

// By name or number. Throws std::runtime_error.
gid_t group_id(const std::string& group);

}  // namespace lockblame::sink
