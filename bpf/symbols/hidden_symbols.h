// Recovers symbols when /proc/kallsyms hides their addresses. A probe can still ask the kernel for
// the name, offset and size of the symbol at any address.
#pragma once

#include <functional>
#include <istream>
#include <map>
#include <optional>
#include <string>

#include "bpf/symbols/kallsyms.h"

namespace lockblame::bpf {

// Gives the kernel's description of an address, such as "name+0x10/0x80". If the address is in a
// module, " [module]" follows.
using AskKernel = std::function<std::string(std::uint64_t address)>;

// Takes the text of /proc/kallsyms with hidden addresses, and returns its lines with the addresses
// filled in. Modules' lines are left out. `any_function` is the address of any function of the
// kernel itself, from which the search starts.
std::string with_addresses(std::istream& listing, std::uint64_t any_function, const AskKernel& ask);

// A cache of modules' symbols. Modules are scattered in memory and cannot be walked like the
// kernel's image, so the kernel is asked for each symbol when it is first needed. It is not
// thread-safe.
class AskedSymbols {
 public:
  explicit AskedSymbols(AskKernel ask) : ask_(std::move(ask)) {}

  // The strings in the result are valid until forget() is called.
  std::optional<Symbol> in_module_at(std::uint64_t address);
  void forget() { known_.clear(); }

 private:
  struct Known {
    std::string name;
    std::uint64_t start;
    std::string module;
  };

  AskKernel ask_;
  std::map<std::uint64_t, Known> known_;  // keyed by the address just past each symbol's end
};

}  // namespace lockblame::bpf
