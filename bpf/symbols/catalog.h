// The types and symbols of the running kernel and its modules. A copy is cheap.
#pragma once

#include <memory>
#include <vector>

#include "bpf/symbols/hidden_symbols.h"
#include "bpf/symbols/kallsyms.h"
#include "bpf/symbols/types.h"

namespace lockblame::bpf {

struct Catalog {
  std::shared_ptr<const Types> types;
  std::vector<std::shared_ptr<const Types>> module_types;
  std::shared_ptr<const SymbolTable> symbols = std::make_shared<SymbolTable>();
  std::shared_ptr<const SymbolTable> module_symbols = std::make_shared<SymbolTable>();
  // Used in place of `module_symbols` when /proc/kallsyms hides addresses. Otherwise it is null.
  std::shared_ptr<AskedSymbols> asked_symbols;

  [[nodiscard]] std::optional<BtfType> find_struct(std::string_view name) const;
  [[nodiscard]] std::optional<Symbol> function_at(std::uint64_t address) const;
  [[nodiscard]] std::optional<Symbol> data_at(std::uint64_t address) const;
};

}  // namespace lockblame::bpf
