// Every wake-up on the host comes here. One program serves both sources, which is cheaper than two.
#pragma once

#include "bpf/probes/sources/locks/programs.bpf.h"
#include "bpf/probes/sources/sleeps/closing.bpf.h"

static __always_inline void note_wake_up(void* tracepoint, struct lb_cpu* cpu,
                                         struct task_struct* task) {
  struct lb_wait* wait = wait_in(find_slot(task->pid));
  int sleep = config.follow_sleeps && !wait ? find_sleep(task->pid) : -1;
  bool drains = (__u32)task->pid == draining.writer;
  if (!wait && sleep < 0 && !drains) return;
  // In an interrupt, the running task has nothing to do with the wake-up.
  bool by_a_task = context_on(cpu) == LB_IN_TASK && bpf_get_current_task_btf()->pid != task->pid;
  if (wait) {
    wake_waiter(tracepoint, cpu, wait, task, by_a_task);
    return;
  }
  if (sleep >= 0) end_sleep(cpu, task, sleep, by_a_task);
  if (drains && by_a_task) record_leaving_reader(tracepoint, &cpu->account);
}

SEC("tp_btf/sched_waking")
int BPF_PROG(lb_wake, struct task_struct* task) {
  struct lb_cpu* cpu = this_cpu();
  if (!cpu) return 0;
  start_meter(&cpu->meters[LB_METER_OF_WAKE_UPS]);
  note_wake_up(ctx, cpu, task);
  return stop_meter(&cpu->meters[LB_METER_OF_WAKE_UPS]);
}
