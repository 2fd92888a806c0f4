#pragma once

#include <map>

#include "bpf/tracer/names.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// The waits for locks that began before the probes were attached. The probes time them from then
// on.
class Inherited {
 public:
  // Finds them, and gives each a slot. The probes must be attached.
  void adopt_all(const Probes& probes, const Names& names);

  // How long the wait with this start had lasted by then, if it is one of these.
  [[nodiscard]] std::optional<Nanos> earlier_part(Instant start, std::uint32_t tid) const;

 private:
  std::map<std::pair<Instant, std::uint32_t>, Nanos> earlier_parts_;
};

}  // namespace lockblame::bpf
