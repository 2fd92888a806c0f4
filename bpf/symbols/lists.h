// Reading one of the kernel's doubly linked lists without its lock.
#pragma once

#include <optional>
#include <vector>

#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// The address of each list_head in the list, other than `head` itself. There is no answer if the
// list has more than `most` entries, or if it changed while it was read: each entry must point back
// at the one before it, which also rules out a loop that does not pass through the head.
std::optional<std::vector<Address>> entries_of_list(const Memory& memory, Address head,
                                                    std::size_t most);

}  // namespace lockblame::bpf
