// Slab caches, and the types of their objects.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bpf/probes/tables.h"
#include "bpf/symbols/catalog.h"
#include "bpf/symbols/object.h"

namespace lockblame::bpf {

struct SlabCache {
  Address address = 0;
  std::string name;
  std::uint64_t object_size = 0;
  bool merged = false;  // the kernel merged other caches into this one, so types are mixed

  // The name to show. A merged cache may be named after an unrelated type, so it is shown by its
  // object size instead, as in "merged-192". kmalloc's caches keep their names.
  [[nodiscard]] std::string label() const;
};

std::optional<SlabCache> read_slab_cache(const Types& types, const Memory& memory, Address address);

// Every cache on the kernel's list, starting from any one of them.
std::vector<Address> walk_slab_caches(const Types& types, const Memory& memory, Address any);

// The type of every object in the cache, where there is just one and it is known.
std::optional<BtfType> object_type(const Catalog& catalog, const SlabCache& cache);

// Builds the entry that tells the probes that this cache holds one known type. They then add up
// waits on its locks by cache and offset, and not by address. The entry's `recipe` says how to find
// the name of the file or process that an object belongs to.
lb_typed_cache describe_for_probes(const SlabCache& cache, const BtfType& type);

// The fewest bytes that an object of this type can have. That is the type's size, except for
// task_struct: it can end in room for the largest set of registers, which the kernel allocates only
// in part.
std::uint64_t least_size(const BtfType& type);

}  // namespace lockblame::bpf
