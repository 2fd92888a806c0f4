// The slow part of naming: reading symbols, modules' types and the list of slab caches.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "bpf/symbols/catalog.h"
#include "bpf/tracer/probes.h"

namespace lockblame::bpf {

struct Survey {
  Catalog catalog;
  std::set<Address> caches;
  std::vector<lb_typed_cache> typed_caches;
};

// The kernel's, then the modules'.
std::pair<std::shared_ptr<const SymbolTable>, std::shared_ptr<const SymbolTable>> read_symbols();
// The heap never shrinks, so a second copy of the kernel's table would cost its memory for good.
std::shared_ptr<const SymbolTable> read_module_symbols();

// Gives `catalog` its symbols by way of the probes, where /proc/kallsyms hides their addresses.
void ask_for_symbols(Catalog& catalog, const Probes& probes, Address any_task);

// Adds to the kernel's own types and symbols in `catalog`. It reads /proc and /sys, so it can hang.
Survey survey_kernel(Catalog catalog, const Probes& probes, Address any_cache);

}  // namespace lockblame::bpf
