// Turns a kernel stack's return addresses into the names of functions.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/symbols/catalog.h"

namespace lockblame::bpf {

struct Stack {
  std::vector<std::string> frames;  // from `caller` outwards; "?" for an unknown function
  std::string caller;
  std::string syscall;
  bool is_whole = true;  // each address had a symbol
  std::string module;    // the module that `caller` is in, or empty for the kernel itself

  // The frames' function names, without offsets or compiler suffixes such as ".isra.0".
  [[nodiscard]] std::vector<std::string_view> functions() const;
};

// What the task was doing. It decides which of the innermost frames are skipped as the lock's own
// work. The first frame that is not skipped becomes Stack::caller.
enum class Doing { kLocking, kUnlocking, kSleeping, kAnything };

Stack symbolise(const Catalog& catalog, std::span<const __u64> addresses, Doing doing);

// The address ranges of the kernel functions by which the probes judge a waker's stack. Most show
// that the waker is unlocking a lock. Those with `refutes` set show that the wake-up is not a
// release by the lock's holder.
std::vector<lb_code_range> unlock_code(const SymbolTable& symbols);

}  // namespace lockblame::bpf
