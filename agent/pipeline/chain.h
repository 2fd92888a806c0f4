#pragma once

#include <span>
#include <vector>

#include "bpf/tracer/sample.h"

namespace lockblame::agent {

struct Chain {
  bool deadlock = false;
  // If the first holder is itself waiting, this has the holder that it waits for, then that one's
  // holder, and so on. In a deadlock they are the rest of the cycle.
  std::vector<bpf::Inspection> links;
  // Whether the last holder in `links` is known to be the end of the chain.
  bool has_end = false;
  // In a deadlock, the index in `links` at which the cycle starts. The holders before that index
  // are not in the cycle, and only wait behind it.
  std::size_t cycle_start = 0;
};

// Starting from the holder in `first`, follows holders that are themselves blocked, on a lock or
// otherwise. `has_end` is false if it reaches a lock whose holder cannot be proved.
Chain follow_chain(const bpf::Inspection& first, std::span<const bpf::Pending> pending,
                   bpf::Inspector& inspector);

}  // namespace lockblame::agent
