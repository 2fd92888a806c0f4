#pragma once

#include <optional>
#include <span>

#include "bpf/tracer/sample.h"

namespace lockblame::agent {

struct Chain {
  bool deadlock = false;
  // The last wait in the chain. Its holder waits for no lock, and so is the root cause.
  std::optional<bpf::Inspection> end;
};

// Follows holders that themselves wait for a lock. A chain that reaches a lock with no provable
// holder has no end.
Chain follow_chain(const bpf::Inspection& first, std::span<const bpf::Pending> pending,
                   bpf::Inspector& inspector);

}  // namespace lockblame::agent
