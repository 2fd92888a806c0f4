#include "bpf/tracer/blockers/holder_choice.h"

#include <sys/syscall.h>

#include <algorithm>

namespace lockblame::bpf {
namespace {

// Removes the processes for which `fits` is true, unless that would leave none.
void pass_over(std::vector<lb_task_facts>& processes, auto fits) {
  if (!std::ranges::all_of(processes, fits)) std::erase_if(processes, fits);
}

bool only_waits_for_a_child(const lb_task_facts& process) {
  return process.threads == 1 && process.state == LB_SLEEPING &&
         (process.syscall == SYS_wait4 || process.syscall == SYS_waitid);
}

}  // namespace

bool is_halted(const lb_task_facts& task) {
  return task.state == LB_STOPPED || task.state == LB_FROZEN;
}

HolderChoice choose_holder(std::vector<lb_task_facts> processes, const WorkloadOf& workload_of) {
  // Prefer any process to pid 1. systemd keeps its services' sockets open, such as the journal's,
  // but never reads them.
  pass_over(processes, [](const lb_task_facts& each) { return each.process.pid == 1; });
  if (processes.empty()) return {.reason = Reason::kUnseen};
  const std::uint64_t workload = workload_of(processes.front().actor.cgroup);
  if (std::ranges::any_of(processes,
                          [&](auto& each) { return workload_of(each.actor.cgroup) != workload; }))
    return {.reason = Reason::kShared};
  // Prefer the child to a parent that only waits for it. A shell or flock(1) keeps the file open
  // while its child does the work.
  pass_over(processes, only_waits_for_a_child);
  pass_over(processes, is_halted);
  return {Holder{processes.front(), processes.size() == 1 && processes.front().threads == 1}};
}

bool is_asleep_on_a_timer(const lb_task_facts& task) {
  // Many programs sleep by calling select() with no descriptors.
  bool selects = task.syscall == SYS_pselect6;
#ifdef SYS_select
  selects = selects || task.syscall == SYS_select;
#endif
  return task.state == LB_SLEEPING &&
         (task.syscall == SYS_nanosleep || task.syscall == SYS_clock_nanosleep ||
          (selects && task.first_argument == 0));
}

}  // namespace lockblame::bpf
