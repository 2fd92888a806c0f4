// What a party was doing, as text that is safe to write.
#pragma once

#include <string>
#include <vector>

#include "output/event/waiting.h"

namespace lockblame::view {

// Names the party's process, as in "tar (pid 977)". Empty if the process is not known.
std::string process_of(const event::Party& party);

// Names the process, its system call and the kernel function that it was in, as far as they are
// known. For example: "tar (pid 977) in getdents64 at iterate_dir".
std::string task_of(const event::Party& party);

// The kernel stack, innermost first. Empty if there is no party.
std::vector<std::string> frames_of(const std::optional<event::Party>& party);

}  // namespace lockblame::view
