#include "bpf/tracer/survey.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "bpf/symbols/awaited.h"
#include "bpf/symbols/instance.h"
#include "bpf/symbols/recognition.h"
#include "bpf/symbols/slab.h"

namespace lockblame::bpf {
namespace {

std::vector<SlabCache> list_caches(const Types& types, const Probes& probes, Address any_cache) {
  auto addresses = probes.iterate_slab_caches();
  if (addresses.empty()) addresses = walk_slab_caches(types, probes, any_cache);
  std::vector<SlabCache> caches;
  for (const Address address : addresses) {
    if (auto cache = read_slab_cache(types, probes, address)) caches.push_back(std::move(*cache));
  }
  return caches;
}

// A host can have a hundred modules, and their types take memory. So a module's types are kept only
// if they help to name a lock or to explain a wait.
void add_module_types(Catalog& catalog, std::vector<SlabCache> untyped) {
  std::erase_if(untyped,
                [&](const SlabCache& cache) { return object_type(catalog, cache).has_value(); });
  std::error_code unreadable;
  for (const auto& file : std::filesystem::directory_iterator(kBtfFolder, unreadable)) {
    if (file.path() == kKernelBtf) continue;
    try {
      const auto module = Types::load(file.path(), catalog.types);
      const Catalog alone{.types = module};
      const auto typed = std::erase_if(
          untyped, [&](const SlabCache& cache) { return object_type(alone, cache).has_value(); });
      if (typed > 0 || has_recognisable_type(*module) || has_awaited_type(*module))
        catalog.module_types.push_back(module);
    } catch (const std::system_error&) {
      continue;  // the module was unloaded after the folder was listed
    }
  }
}

}  // namespace

std::pair<std::shared_ptr<const SymbolTable>, std::shared_ptr<const SymbolTable>> read_symbols() {
  std::ifstream text("/proc/kallsyms");
  auto [kernel, modules] = SymbolTable::parse(text);
  return {std::make_shared<SymbolTable>(std::move(kernel)),
          std::make_shared<SymbolTable>(std::move(modules))};
}

std::shared_ptr<const SymbolTable> read_module_symbols() {
  std::ifstream text("/proc/kallsyms");
  return std::make_shared<SymbolTable>(
      SymbolTable::parse(text, SymbolTable::Wanted::kModules).second);
}

void ask_for_symbols(Catalog& catalog, const Probes& probes, Address any_task) {
  const AskKernel ask = [&probes](Address address) { return probes.name_address(address); };
  const Object task(probes, catalog.find_struct("task_struct"), any_task);
  std::ifstream listing("/proc/kallsyms");
  std::istringstream text(with_addresses(listing, task.at("restart_block.fn").number(), ask));
  SymbolTable table = SymbolTable::parse(text).first;
  if (table.empty()) return;
  table.take_spinning_from(*catalog.symbols);
  catalog.symbols = std::make_shared<SymbolTable>(std::move(table));
  catalog.asked_symbols = std::make_shared<AskedSymbols>(ask);
}

Survey survey_kernel(Catalog catalog, const Probes& probes, Address any_cache) {
  const auto caches = list_caches(*catalog.types, probes, any_cache);
  catalog.module_types.clear();
  add_module_types(catalog, caches);
  Survey survey{.catalog = std::move(catalog)};
  for (const SlabCache& cache : caches) {
    survey.caches.insert(cache.address);
    // For a cache in typed_caches, the probes add up the waits on the same lock member of all its
    // objects, and do not tell the objects apart by address. So a cache is left out of that list if
    // the agent needs the address to report which object, such as which device, the lock is in.
    if (const auto type = object_type(survey.catalog, cache); type && !has_instance(*type)) {
      survey.typed_caches.push_back(describe_for_probes(cache, *type));
    }
  }
  return survey;
}

}  // namespace lockblame::bpf
