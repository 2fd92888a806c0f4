#include "bpf/symbols/topology.h"

#include <algorithm>

#include "bpf/arch/arch.h"
#include "bpf/symbols/slab.h"

namespace lockblame::bpf {
namespace {

constexpr std::size_t kMostNodes = 1024;

bool is_node(const Object& node, std::size_t number) {
  return node && node.at("node_id").number() == number &&
         node.at("node_zones.zone_pgdat").number() == node.address();
}

// The root memory cgroup leads to each NUMA node. That is the way to find the nodes when kallsyms
// lists no data symbols, and so no node_data.
Object root_memory_cgroup(const Catalog& catalog, const Memory& memory, Address task) {
  constexpr std::size_t kMostControllers = 16;
  const Object states =
      Object(memory, catalog.find_struct("task_struct"), task).at("cgroups.subsys");
  Address root = 0;
  for (std::size_t i = 0; i < kMostControllers && root == 0; ++i) {
    if (states[i].at("ss.name").text() == "memory")
      root = states[i].at("ss.root.cgrp.subsys")[i].number();
  }
  return {memory, catalog.find_struct("mem_cgroup"), root};
}

// Tests one guess at PageMap::page_origin. It goes from an object's address to its struct page and
// then to its slab cache, by the same steps as the probes take.
class PageWalk {
 public:
  PageWalk(const Types& types, const Memory& memory, const BtfType& page, Address origin)
      : types_(types), memory_(memory), page_(page), origin_(origin) {}

  [[nodiscard]] bool finds_object(Address address, std::string_view cache_prefix) const {
    const Address page = origin_ + address / arch::page_size() * page_.size();
    const Address head = head_of(page);
    const Object cache = Object(memory_, types_.find_struct("slab"), head).at("slab_cache");
    const auto found =
        cache.number() != 0 ? read_slab_cache(types_, memory_, cache.number()) : std::nullopt;
    const std::uint64_t stride = cache.at("size").number();
    if (!found || stride == 0) return false;
    const std::uint64_t in_slab =
        (page - head) / page_.size() * arch::page_size() + address % arch::page_size();
    return (found->merged || found->name.starts_with(cache_prefix)) &&
           (in_slab - cache.at("red_left_pad").number()) % stride == 0;
  }

 private:
  [[nodiscard]] Address head_of(Address page) const {
    const Object object(memory_, page_, page);
    return lb_head_page(page,
                        object.at("compound_head").number() | object.at("compound_info").number());
  }

  const Types& types_;
  const Memory& memory_;
  BtfType page_;
  Address origin_;
};

}  // namespace

std::vector<Address> find_nodes(const Catalog& catalog, const Memory& memory, Address any_task) {
  if (const Address only = catalog.symbols->address_of("contig_page_data")) return {only};
  const Address node_data = catalog.symbols->address_of("node_data");
  std::optional<Object> per_node;
  if (node_data == 0)
    per_node.emplace(root_memory_cgroup(catalog, memory, any_task).at("nodeinfo"));
  std::vector<Address> nodes;
  for (std::size_t number = 0; number < kMostNodes; ++number) {
    const Address address = per_node ? (*per_node)[number].at("lruvec.pgdat").number()
                                     : memory.number(node_data + number * sizeof(Address));
    const Object node(memory, catalog.find_struct("pglist_data"), address);
    if (is_node(node, number)) nodes.push_back(address);
  }
  return nodes;
}

std::optional<PageMap> find_page_map(const Types& types, const Memory& memory, Address any_task,
                                     std::uint64_t ram_bytes) {
  const auto page = types.find_struct("page");
  const Object task(memory, types.find_struct("task_struct"), any_task);
  const Address any_page = task.at("stack_vm_area.pages")[0].number();
  if (!page || any_page == 0) return std::nullopt;

  for (const PageMap& guess : arch::page_map_guesses(any_task, any_page, page->size(), ram_bytes)) {
    const PageWalk walk(types, memory, *page, guess.page_origin);
    if (walk.finds_object(any_task, "task") && walk.finds_object(task.at("mm").number(), "mm") &&
        walk.finds_object(task.at("sighand").number(), "sighand")) {
      return guess;
    }
  }
  return std::nullopt;
}

}  // namespace lockblame::bpf
