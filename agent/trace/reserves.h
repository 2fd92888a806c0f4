// What the process needs from a sick host, taken while the host can still give it.
#pragma once

#include <cstddef>
#include <string>

namespace lockblame::agent {

// Makes all threads share one heap, with no mapping of its own for a large block. Call it before
// any thread starts.
void keep_to_one_heap();

// From now on, allocating memory changes no mapping, and no page is read from a disk. So the
// process does not wait behind a reader of its own /proc files, nor for a disk that hangs. Gives a
// blind spot if memory cannot be locked, and otherwise nothing.
std::string stay_resident();

// Gives how many descriptors are left for optional work. Throws if the limit is too low to trace.
std::size_t spare_descriptors();

}  // namespace lockblame::agent
