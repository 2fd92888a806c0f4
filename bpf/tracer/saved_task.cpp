#include "bpf/tracer/saved_task.h"

#include <algorithm>

#include "bpf/symbols/stack.h"

namespace lockblame::bpf {
namespace {

// To have the kernel unwind a task, a probe must look that task up by its id. Linux 6.1 lacks the
// kfunc for that, and its task iterator finds only the tasks in the agent's own pid namespace.
bool kernel_unwinds_any_task(const Probes& probes, const Names& names) {
  return probes.features().contains("task_kfunc") || names.is_in_host_pid_namespace();
}

}  // namespace

SavedTask saved_task(const Probes& probes, const Names& names, std::uint32_t tid) {
  const lb_query* seen = probes.examine(tid);
  if (seen == nullptr) return {};
  const auto words =
      std::span(seen->stack_words)
          .first(std::min<std::size_t>(
              (seen->sleeper.stack_to - seen->sleeper.stack_from) / sizeof(__u64), LB_STACK_WORDS));
  SavedTask task{.actor = seen->task,
                 .reach = seen->task_reach,
                 .call_objects = seen->call_objects,
                 .sleeper = seen->sleeper,
                 .words = {words.begin(), words.end()},
                 .limiting_cgroup = seen->limiting_cgroup,
                 .user_registers = seen->user_registers,
                 .switches = seen->switches};
  if (kernel_unwinds_any_task(probes, names)) {
    std::ranges::copy(probes.unwind_examined(), std::back_inserter(task.frames));
  } else {
    task.frames = names.unwind(task.actor.task, task.user_registers);
  }
  // The task was not stopped while its stack was read. If it ran in that time, the copy may mix the
  // stack from before with the one from after, so it is thrown away.
  return task.actor.tid != tid || has_run_since(probes, task) ? SavedTask{} : task;
}

arch::UserRegisters user_registers_of(const Probes& probes, const Names& names,
                                      const SavedTask& task) {
  return arch::user_registers(
      Object(probes, names.catalog().find_struct("pt_regs"), task.user_registers));
}

bool has_run_since(const Probes& probes, const SavedTask& task) {
  const lb_task_facts now = probes.describe(task.actor.task);
  return now.actor.tid != task.actor.tid || now.switches != task.switches || now.is_on_cpu != 0;
}

// Where the kernel cannot unwind every task, the agent has to use its own unwinder. This tests that
// unwinder on kthreadd, which every host has as thread 2.
bool can_unwind_any_task(const Probes& probes, const Names& names) {
  // Several tries may be needed, because kthreadd cannot be unwound while it runs, which it does
  // briefly whenever a kernel thread is created.
  constexpr int kMostTries = 100;
  if (kernel_unwinds_any_task(probes, names)) return true;
  std::vector<__u64> frames;
  for (int i = 0; i < kMostTries && frames.empty(); ++i)
    frames = saved_task(probes, names, 2).frames;
  return std::ranges::count(symbolise(names.catalog(), frames, Doing::kSleeping).functions(),
                            "kthreadd") > 0;
}

}  // namespace lockblame::bpf
