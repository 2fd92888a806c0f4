// These functions reserve memory and descriptors at the start, because the host may be unable to
// provide them during an incident.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace lockblame::agent {

// Makes all threads share one heap, and stops malloc from using mmap for large blocks. Call this
// before any thread starts.
void keep_to_one_heap();

// Reserves the heap and locks the program in memory. After that, allocating memory changes no
// mapping, so it cannot wait for mmap_lock behind a reader of the agent's /proc files. The tracing
// loop also needs no page from a disk, which might hang. Returns an empty string on success. If
// memory cannot be locked, returns a description of the resulting blind spot for the status event.
// `used_up` is read-only data in the program's file that only start-up needs, such as the compiled
// probes. Its pages are dropped from memory.
std::string stay_resident(std::span<const std::byte> used_up);

// Raises the limit on open files if it can, and returns how many descriptors are left for optional
// work. Throws if the limit is too low to trace.
std::size_t spare_descriptors();

}  // namespace lockblame::agent
