#include "bpf/symbols/catalog.h"

namespace lockblame::bpf {

std::optional<BtfType> Catalog::find_struct(std::string_view name) const {
  auto found = types->find_struct(name);
  for (const auto& module : module_types) {
    if (!found) found = module->find_struct(name);
  }
  return found;
}

std::optional<Symbol> Catalog::function_at(std::uint64_t address) const {
  const auto found = symbols->function_at(address);
  if (!found && asked_symbols) return asked_symbols->in_module_at(address);
  return found ? found : module_symbols->function_at(address);
}

std::optional<Symbol> Catalog::data_at(std::uint64_t address) const {
  const auto found = symbols->data_at(address);
  if (!found && asked_symbols) return asked_symbols->in_module_at(address);
  return found ? found : module_symbols->data_at(address);
}

}  // namespace lockblame::bpf
