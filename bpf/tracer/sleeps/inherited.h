#pragma once

#include <map>

#include "bpf/tracer/names.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Keeps track of the lock waits that began before the probes were attached. The probes time such a
// wait only from when the agent tells them about it ("adopts" it), so this class remembers how long
// it had lasted before.
class Inherited {
 public:
  // Finds the tasks that are already asleep on a kernel lock, and adds them to the probes' table of
  // waits in progress. The probes must already be attached.
  void adopt_all(const Probes& probes, const Names& names);

  // If adopt_all() found this wait, returns how long it had already lasted at `start`, which is
  // when the probes began to time it.
  [[nodiscard]] std::optional<Nanos> earlier_part(Instant start, std::uint32_t tid) const;

 private:
  std::map<std::pair<Instant, std::uint32_t>, Nanos> earlier_parts_;
};

}  // namespace lockblame::bpf
