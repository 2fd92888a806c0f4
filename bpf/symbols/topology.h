// Finds where the kernel keeps its NUMA nodes and its array of struct page.
#pragma once

#include <optional>
#include <vector>

#include "bpf/symbols/catalog.h"
#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// The addresses of the pglist_data structs, one for each NUMA node that exists.
std::vector<Address> find_nodes(const Catalog& catalog, const Memory& memory, Address any_task);

// Where the kernel's linear map of RAM and its array of struct page are. The struct page for an
// address in the linear map is at page_origin + address / page size * sizeof(struct page).
struct PageMap {
  Address page_origin = 0;
  Address linear_start = 0;
  std::uint64_t linear_size = 0;
};

// What is needed to walk a program's page tables. `depth` is their number of levels.
struct Paging {
  Address physical_base = 0;  // where the kernel maps physical memory; 0 is unknown
  int depth = 0;
};

// Finds the PageMap without using any symbol. It tries guesses until the task, its mm_struct and
// its sighand_struct each lie at the start of an object in a slab cache that has the expected name
// or is merged.
std::optional<PageMap> find_page_map(const Types& types, const Memory& memory, Address any_task,
                                     std::uint64_t ram_bytes);

}  // namespace lockblame::bpf
