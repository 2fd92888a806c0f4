#pragma once

#include <optional>
#include <string>

#include "bpf/symbols/types.h"

namespace lockblame::bpf {

struct LockMember {
  std::string path;  // dotted members from `whole` down to the lock; empty if `whole` is the lock
  std::string name;  // the type of `owner` and its member, as in inode.i_rwsem; empty if none
  // The innermost struct around the lock, not counting generic wrappers such as spinlock or xarray.
  std::optional<BtfType> owner;
  std::uint64_t owner_offset = 0;
  std::optional<BtfType> whole;
};

// Finds which member of `type` is the lock at `offset`. `flags` are those of the contention_begin
// tracepoint, and the result is empty unless a lock of that kind starts exactly at the offset.
std::optional<LockMember> find_lock_member(const BtfType& type, std::uint64_t offset,
                                           unsigned flags);

}  // namespace lockblame::bpf
