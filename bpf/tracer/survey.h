// The slow work that is needed to name locks and stack frames: reading the kernel's symbols, the
// modules' types and the list of slab caches. One such reading is called a survey.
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

// Reads /proc/kallsyms. Returns the kernel's own symbols first, and the modules' symbols second.
std::pair<std::shared_ptr<const SymbolTable>, std::shared_ptr<const SymbolTable>> read_symbols();
// Reads only the modules' symbols. The agent's heap never shrinks, so even a temporary second copy
// of the kernel's own symbols would take up memory for good.
std::shared_ptr<const SymbolTable> read_module_symbols();

// Fills in the symbols of `catalog` by asking the kernel through the probes. This is for hosts
// where /proc/kallsyms hides the addresses.
void ask_for_symbols(Catalog& catalog, const Probes& probes, Address any_task);

// Lists the slab caches, and adds the useful modules' types to `catalog`, which must already have
// the kernel's own types and symbols. This reads /sys, so it can hang.
Survey survey_kernel(Catalog catalog, const Probes& probes, Address any_cache);

}  // namespace lockblame::bpf
