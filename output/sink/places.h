#pragma once

#include <sys/types.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "output/sink/spec.h"

namespace lockblame::sink {

// Thrown if a sink's folder is missing. Another service may still create it.
struct NotThereYet : std::runtime_error {
  using runtime_error::runtime_error;
};

// Checks where each sink would write, without changing anything. Throws NotThereYet for a missing
// folder, and std::invalid_argument for other mistakes, such as the wrong kind of file, an unknown
// group or two sinks with the same destination. The error names the sink.
void check_places(const std::vector<Spec>& specs);

// Runs a job that touches a file system, on a thread of its own, and passes on what it throws. That
// file system may be frozen or hung, which must not keep the agent from starting. So after two
// seconds this returns, while the job may still be running. So the job must capture everything by
// value.
void wait_briefly_for(std::function<void()> job);

// The URL of the Kubernetes API server, from the environment variables that every pod gets. Throws
// std::runtime_error outside a pod.
std::string api_server_url();

// Looks up a group that is given by name or number. Throws std::runtime_error if it is unknown.
gid_t group_id(const std::string& group);

}  // namespace lockblame::sink
