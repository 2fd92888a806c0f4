#pragma once

#include <optional>
#include <string>

#include "bpf/symbols/types.h"

namespace lockblame::bpf {

struct LockMember {
  std::string path;  // members from the outermost type to the lock; empty if that is the lock
  std::string name;  // the owner's type and member, as in inode.i_rwsem; empty with no owner
  std::optional<BtfType> owner;  // the innermost struct that is more than a wrapper of the lock
  std::uint64_t owner_offset = 0;
  std::optional<BtfType> whole;
};

// The lock at `offset` in `type`, if a lock of the kind that `flags` give starts exactly there.
std::optional<LockMember> find_lock_member(const BtfType& type, std::uint64_t offset,
                                           unsigned flags);

}  // namespace lockblame::bpf
