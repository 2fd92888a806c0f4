// Every wake-up on the host comes here. If the woken task was waiting for a lock, the wake-up can
// show who released the lock. Otherwise it ends a sleep, which can be timed and described now
// because the task's state, registers and stack have not changed yet.
#pragma once

#include "bpf/probes/sources/locks/programs.bpf.h"
#include "bpf/probes/sources/sleeps/closing.bpf.h"

// Describes the task's sleep in cpu->sleeps.sleep, and gives whether the sleep should be added to a
// row.
static __always_inline bool find_sleep(struct lb_cpu* cpu, struct task_struct* task) {
  struct lb_sleep* sleep = &cpu->sleeps.sleep;
  // may_be_blocked() takes the task's address as an integer, but the BPF verifier still sees a
  // pointer after a cast. Storing the address in a table and loading it again makes it an integer.
  SHARED(sleep->task) = (__u64)task;
  if (!config.follow_sleeps || !may_be_blocked(sleep, SHARED(sleep->task), false)) return false;
  note_if_freezing(sleep);
  return config.count_sleeps && other_task_passes_filters(sleep->task);
}

static __always_inline void note_wake_up(void* tracepoint, struct lb_cpu* cpu,
                                         struct task_struct* task) {
  struct lb_wait* wait = wait_in(find_slot(task->pid));
  // A wait for a lock is not also counted as a sleep. A task that waits to write a percpu-rwsem
  // still goes through find_sleep(), but only to notice whether it is freezing a file system.
  bool has_slept = (!wait || wait->flags == (LB_PERCPU | LB_WRITE)) && find_sleep(cpu, task);
  bool drains = (__u32)task->pid == draining.writer;
  if (!wait && !has_slept && !drains) return;
  // In an interrupt, the running task has nothing to do with the wake-up.
  bool by_a_task = context_on(cpu) == LB_IN_TASK && bpf_get_current_task_btf()->pid != task->pid;
  if (wait) {
    wake_waiter(tracepoint, cpu, wait, task, by_a_task);
    return;
  }
  if (has_slept) end_sleep(cpu, task, by_a_task);
  if (drains && by_a_task) record_leaving_reader(tracepoint, &cpu->account);
}

SEC("tp_btf/sched_waking")
int BPF_PROG(lb_wake, struct task_struct* task) {
  if ((task->__state & TASK_NOLOAD) ||
      (!layout.has_locks_in_idle_calls && seems_to_await_work(task)))
    return 0;
  struct lb_cpu* cpu = this_cpu();
  if (!cpu) return 0;
  start_meter(&cpu->meters[LB_METER_OF_WAKE_UPS]);
  note_wake_up(ctx, cpu, task);
  return stop_meter(&cpu->meters[LB_METER_OF_WAKE_UPS]);
}
