#include <cstdlib>
#include <sstream>

#include "bpf/symbols/kallsyms.h"

// Whatever the text, a symbol that is found covers the address that was asked for.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::istringstream text(std::string(data, size));
  const auto [kernel, modules] = lockblame::bpf::SymbolTable::parse(text);
  for (const auto* table : {&kernel, &modules}) {
    for (const std::uint64_t address : {table->address_of("a"), 0xffUL, ~0UL}) {
      for (const auto& symbol : {table->function_at(address), table->data_at(address)}) {
        if (symbol && address - symbol->start >= symbol->size) std::abort();
      }
    }
  }
  return 0;
}
