#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "bpf/symbols/catalog.h"
#include "bpf/symbols/lock.h"
#include "bpf/symbols/member.h"
#include "bpf/symbols/object.h"
#include "bpf/symbols/topology.h"

namespace lockblame::bpf {

// Gives a lock the best name that can be proved. From best to worst, that is a global symbol
// ("namespace_sem"), a struct's member ("inode.i_rwsem"), a slab cache and offset
// ("&kmalloc-64+8"), or the function that waited ("@pipe_read").
struct LockNamer {
  const Memory& memory;
  Catalog catalog;
  PageMap pages;
  std::vector<Address> nodes;
  std::vector<Address> run_queues;  // by CPU, 0 where unknown

  // `caller` is the function that waited for the lock, or empty if that is unknown.
  [[nodiscard]] LockName name(const LockPlace& place, std::string_view caller) const;
};

}  // namespace lockblame::bpf
