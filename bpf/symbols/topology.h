// Where the kernel keeps its pages, its nodes and its CPUs' variables.
#pragma once

#include <optional>
#include <vector>

#include "bpf/symbols/catalog.h"
#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// The addresses of the pglist_data structs, one for each NUMA node that exists.
std::vector<Address> find_nodes(const Catalog& catalog, const Memory& memory, Address any_task);

// The struct page of a linear address is at page_origin, plus one struct for each page below it.
struct PageMap {
  Address page_origin = 0;
  Address linear_start = 0;
  std::uint64_t linear_size = 0;
};

// How to follow a page table.
struct Paging {
  Address physical_base = 0;  // where the kernel maps physical memory; 0 is unknown
  int depth = 0;
};

// Needs no symbol: it tries origins until the task, its mm_struct and its sighand_struct all lie
// in slabs of objects of their sizes.
std::optional<PageMap> find_page_map(const Types& types, const Memory& memory, Address any_task,
                                     std::uint64_t ram_bytes);

}  // namespace lockblame::bpf
