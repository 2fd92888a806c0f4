#pragma once

#include "bpf/tracer/blockers/blocker_finder.h"
#include "bpf/tracer/blockers/unchanged.h"

namespace lockblame::bpf {

// Follows data that has backed up through programs that never sleep in a write. For example, a
// container's output goes to its shim, from there to the daemon, and on to a log receiver. The shim
// and the daemon are written in Go, and wait in epoll when the next program stops reading. The only
// sign of that is a full pipe or socket among their descriptors, and it may be unrelated to the
// data being followed. So the last process that is reached this way is only ever reported as a
// suspect.
class OutputTrail {
 public:
  struct Hop {
    Holder process;
    std::optional<Cause> cause;  // set if this process itself writes to a full pipe or socket
  };

  OutputTrail(const Probes& probes, const Names& names, BlockerFinder& finder)
      : probes_(probes), names_(names), finder_(finder) {}

  // Returns `reader`, then the reader of a full pipe or socket that `reader` writes to, and so on.
  // Returns nothing if a search of open files is needed and has not run yet.
  std::optional<std::vector<Hop>> from(const Holder& reader, Instant now);

  // Finds a thread of the process that has been blocked in the kernel since before `moment`.
  [[nodiscard]] std::optional<lb_task_facts> thread_stuck_since(const lb_task_facts& process,
                                                                Instant moment) const;

 private:
  struct Onward {
    std::optional<Cause> cause;
    // Who reads the full pipes and sockets that the process writes to. Set only if one workload
    // reads them all.
    std::optional<Holder> reader;
    bool is_known = true;
  };

  Onward onward_from(const lb_task_facts& process, Instant now);

  const Probes& probes_;
  const Names& names_;
  BlockerFinder& finder_;
  Unchanged fullness_;
  // Recent results of onward_from(), by pid. Hundreds of containers can be waiting for one daemon,
  // and this saves reading the daemon's descriptors again for each of them.
  std::map<std::uint32_t, Onward> recent_;
  Instant recent_since_;
};

}  // namespace lockblame::bpf
