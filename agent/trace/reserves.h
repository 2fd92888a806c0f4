// These functions reserve memory and descriptors at the start, because the host may be unable to
// provide them during an incident.
#pragma once

#include <cstddef>
#include <string>

namespace lockblame::agent {

// Makes all threads share one heap, and stops malloc from using mmap for large blocks. Call this
// before any thread starts.
void keep_to_one_heap();

// Reserves the heap and locks the program in memory. After that, allocating memory changes no
// mapping, and the tracing loop needs no page from a disk. So the loop does not wait behind a
// reader of the process's /proc files, nor for a disk that hangs. Returns the text of a blind spot
// if memory cannot be locked, and otherwise an empty string.
std::string stay_resident();

// Raises the limit on open files if it can, and returns how many descriptors are left for optional
// work. Throws if the limit is too low to trace.
std::size_t spare_descriptors();

}  // namespace lockblame::agent
