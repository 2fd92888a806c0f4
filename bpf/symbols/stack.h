// Return addresses made readable.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/symbols/catalog.h"

namespace lockblame::bpf {

struct Stack {
  std::vector<std::string> frames;  // from the caller outwards; never an address
  std::string caller;
  std::string syscall;
  bool is_whole = true;  // each address had a symbol
  std::string module;    // that the caller is in, or empty for the kernel itself

  // The frames without their offsets, or what the compiler adds to a name.
  [[nodiscard]] std::vector<std::string_view> functions() const;
};

// What the task was doing, which decides what counts as plumbing above its caller.
enum class Doing { kLocking, kUnlocking, kSleeping, kAnything };

Stack symbolise(const Catalog& catalog, std::span<const __u64> addresses, Doing doing);

// The functions whose presence in a wake-up's stack proves or refutes that it is a release.
std::vector<lb_code_range> unlock_code(const SymbolTable& symbols);

}  // namespace lockblame::bpf
