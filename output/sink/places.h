#pragma once

#include <sys/types.h>

#include <functional>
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

// Runs a job that touches a file system, on a thread of its own, and passes on what it throws. That
// file system may be frozen or hung, which must not keep the agent from starting. So after two
// seconds this returns, and leaves the job behind. The job must own all that it uses.
void wait_briefly_for(std::function<void()> job);

// From the variables that Kubernetes gives to every pod. Throws std::runtime_error outside a pod.
std::string api_server_url();

// By name or number. Throws std::runtime_error.
gid_t group_id(const std::string& group);

}  // namespace lockblame::sink
