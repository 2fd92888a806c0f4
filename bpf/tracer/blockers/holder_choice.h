// Decides which process to report as the holder, when several have the same file open.
#pragma once

#include <vector>

#include "bpf/tracer/sample.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

struct Holder {
  lb_task_facts facts{};
  // Whether this particular thread, and not just its process, has to act to end the wait. Only then
  // does the agent go on to ask what the thread is waiting for in turn. In a process with several
  // threads, nothing says which of them will unlock the file or read the pipe.
  bool is_exact = false;
};

// A holder, or else the reason why there is none.
struct HolderChoice {
  std::optional<Holder> holder;
  Reason reason = Reason::kNone;
};

// Picks the holder from the processes that have a file open. `processes` has one task of each. No
// holder is returned unless they all belong to one workload, not counting pid 1.
HolderChoice choose_holder(std::vector<lb_task_facts> processes, const WorkloadOf& workload_of);

// Whether the task was stopped by a signal or a debugger, or frozen with its cgroup.
bool is_halted(const lb_task_facts& task);

// Whether the task sleeps until a timer runs out, and waits for nothing else.
bool is_asleep_on_a_timer(const lb_task_facts& task);

}  // namespace lockblame::bpf
