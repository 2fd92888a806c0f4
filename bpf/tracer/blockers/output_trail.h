#pragma once

#include "bpf/tracer/blockers/blocker_finder.h"
#include "bpf/tracer/blockers/unchanged.h"

namespace lockblame::bpf {

// Follows data that has backed up through programs that never sleep in a write. A container's
// output goes to its shim, from there to the daemon, and on to a log receiver. The shim and the
// daemon are written in Go, and wait in epoll when the next one stops reading. The only sign of
// that is a full pipe or socket among their descriptors, which need not be the one that matters. So
// the end of a trail is never more than a suspect.
class OutputTrail {
 public:
  struct Step {
    Holder process;
    std::optional<Cause> cause;  // set if this process has a full output in turn
  };

  OutputTrail(const Probes& probes, const Names& names, BlockerFinder& finder)
      : probes_(probes), names_(names), finder_(finder) {}

  // The reader, and each process after it. There is no answer while a search has yet to run.
  std::optional<std::vector<Step>> from(const Holder& reader, Instant now);

  // A thread of the process that has been blocked in the kernel since before this moment.
  [[nodiscard]] std::optional<lb_task_facts> thread_stuck_since(const lb_task_facts& process,
                                                                Instant moment) const;

 private:
  struct Onward {
    std::optional<Cause> cause;
    std::optional<Holder> reader;  // only if all its full outputs lead to one workload
    bool is_known = true;
  };

  Onward onward_from(const lb_task_facts& process, Instant now);

  const Probes& probes_;
  const Names& names_;
  BlockerFinder& finder_;
  Unchanged fullness_;
  // Hundreds of containers can be behind one daemon, whose descriptors are then read only once.
  std::map<std::uint32_t, Onward> recent_;
  Instant recent_since_;
};

}  // namespace lockblame::bpf
