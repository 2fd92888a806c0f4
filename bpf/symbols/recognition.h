// Names locks in memory whose type is not recorded: kmalloc's objects, merged slab caches and hash
// tables.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "bpf/symbols/catalog.h"
#include "bpf/symbols/lock.h"
#include "bpf/symbols/member.h"
#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// Tries each known type that has a lock of this kind at this offset. A type is accepted only if the
// object's own pointers confirm it. For example, a super_block's root dentry must point back at the
// super_block.
std::optional<LockMember> recognise_by_pointers(const Catalog& catalog, const Memory& memory,
                                                const LockPlace& place, std::uint64_t object_size);

// Names a lock by the kernel function that waited for it. That works for a few functions that take
// only one lock of this kind: a mutex in pipe_read() is "pipe_inode_info.mutex". Otherwise the
// result is empty.
std::string_view recognise_by_caller(std::string_view caller, unsigned flags);

// Whether a kernel module defines a struct that recognise_by_pointers() tries. If so, the agent has
// to keep that module's BTF in memory.
bool has_recognisable_type(const Types& module);

}  // namespace lockblame::bpf
