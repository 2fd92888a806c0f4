#pragma once

#include <map>

#include "bpf/tracer/names.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Keeps track of the lock waits that began before the probes were attached. The probes time such a
// wait only from when it is adopted, so this class remembers how long it had lasted before.
class Inherited {
 public:
  // Finds those waits, and gives each a slot in the probes' table of waits. The probes must already
  // be attached.
  void adopt_all(const Probes& probes, const Names& names);

  // If this is an adopted wait, returns how long it had already lasted at `start`, which is when
  // the probes began to time it.
  [[nodiscard]] std::optional<Nanos> earlier_part(Instant start, std::uint32_t tid) const;

 private:
  std::map<std::pair<Instant, std::uint32_t>, Nanos> earlier_parts_;
};

}  // namespace lockblame::bpf
