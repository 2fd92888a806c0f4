#pragma once

#include <optional>
#include <string>

#include "bpf/symbols/types.h"

namespace lockblame::bpf {

struct LockMember {
  std::string path;           // from the outermost type; empty if that is the lock itself
  std::string name;           // from the owner, as in inode.i_rwsem; empty if there is none
  std::optional<Type> owner;  // the innermost struct that is more than a wrapper of the lock
  std::uint64_t owner_offset = 0;
  std::optional<Type> whole;
};

// The lock at `offset` in `type`, if a lock of the kind that `flags` give starts exactly there.
std::optional<LockMember> find_lock_member(const Type& type, std::uint64_t offset, unsigned flags);

}  // namespace lockblame::bpf
