#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lockblame::bpf {

// These decode the flags of the contention_begin tracepoint into a kind of lock, such as "rwsem",
// and a mode, such as "read". The mode is empty for a kind that has no modes.
std::string_view kind_of(unsigned flags);
std::string_view mode_of(unsigned flags);
// The name of the kernel's struct that the tracepoint's lock address points at.
std::string_view struct_of(unsigned flags);

// Where a lock lies, as the probes found it.
struct LockPlace {
  std::uint64_t address = 0;  // 0 stands for all locks with this cache, offset and flags
  std::uint64_t cache = 0;
  std::uint32_t offset = 0;
  unsigned flags = 0;

  auto operator<=>(const LockPlace&) const = default;
};

// A lock's name, such as "inode.i_rwsem". `source` says how the name was found: "symbol", "member",
// "slab" or "caller". Any field that is unknown is empty.
struct LockName {
  std::string name;
  std::string source;
  std::string slab;
  std::string instance;
};

}  // namespace lockblame::bpf
