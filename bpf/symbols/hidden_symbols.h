// Symbols for a kernel that hides their addresses in /proc/kallsyms. It still tells a probe the
// name at any address, and how far that symbol reaches.
#pragma once

#include <functional>
#include <istream>
#include <map>
#include <optional>
#include <string>

#include "bpf/symbols/kallsyms.h"

namespace lockblame::bpf {

// The kernel's words for an address: "name+0x10/0x80", then " [module]" where that applies.
using AskKernel = std::function<std::string(std::uint64_t address)>;

// The kernel's own lines of `listing`, with their addresses put back. It starts from the address
// of any of the kernel's functions.
std::string with_addresses(std::istream& listing, std::uint64_t any_function, const AskKernel& ask);

// Modules lie apart, so each of their symbols is asked for when it is first met. For one thread.
class AskedSymbols {
 public:
  explicit AskedSymbols(AskKernel ask) : ask_(std::move(ask)) {}

  // Its name is valid until forget().
  std::optional<Symbol> in_module_at(std::uint64_t address);
  void forget() { known_.clear(); }

 private:
  struct Known {
    std::string name;
    std::uint64_t start;
    std::string module;
  };

  AskKernel ask_;
  std::map<std::uint64_t, Known> known_;  // by the address after each
};

}  // namespace lockblame::bpf
