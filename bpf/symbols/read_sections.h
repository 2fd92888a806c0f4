// Tells from the kernel stack of a task that is not running whether it holds an rwsem for reading.
#pragma once

#include <string_view>

#include "bpf/symbols/stack.h"

namespace lockblame::bpf {

// The address of the rwsem that the stack proves the task to hold for reading, or 0. `reach` has
// the addresses of the candidates. Set `faults_lock_all_memory` for kernels before 6.4, where every
// page fault takes mmap_lock.
std::uint64_t rwsem_held(const Stack& stack, const lb_reach& reach, bool faults_lock_all_memory);

// Whether the stack is in code that holds a lock of this name for reading. That is no proof: the
// stack does not show which of the locks with that name the task holds.
bool may_be_reading(const Stack& stack, std::string_view lock);

}  // namespace lockblame::bpf
