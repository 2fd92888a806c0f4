// How a sleep begins. The scheduler's lock is held here, so this never unwinds.
#pragma once

#include "bpf/probes/holders/freezes.bpf.h"
#include "bpf/probes/sources/filter.bpf.h"
#include "bpf/probes/sources/locks/slots.bpf.h"
#include "bpf/probes/sources/sleeps/manner.bpf.h"
#include "bpf/probes/sources/sleeps/slots.bpf.h"

static __always_inline bool is_freezing(struct task_struct* task) {
  struct pt_regs* registers = registers_of(task);
  return (__u32)second_argument_in(registers) == FIFREEZE &&
         (traits_of_call(syscall_in(registers)) & LB_CONTROLS_FILE);
}

static __always_inline void note_sleep(struct lb_cpu* cpu, struct task_struct* task) {
  // No time counts twice, so a wait for a lock is no sleep. The task is still looked at if it is
  // freezing a file system, since others will wait for that.
  bool is_deep = task->__state & TASK_UNINTERRUPTIBLE;
  if (is_deep && !is_freezing(task) && find_slot(task->pid) >= 0) return;
  struct lb_sleep seen;
  if (!may_be_blocked(&seen, task, bpf_get_current_task())) return;
  if (is_freezing(task)) note_freeze(seen.storage);
  if (!config.count_sleeps || find_slot(seen.tid) >= 0 || !passes_filters(task, LB_IN_TASK)) return;
  struct lb_sleep* slot = claim_sleep(seen.tid);
  if (slot) {
    start_sleep(slot, &seen);
  } else if (seen.manner & LB_DEEPLY) {
    shared_add(cpu->account.lost_waits, 1);
  }
}

SEC("tp_btf/sched_switch")
int BPF_PROG(lb_switch, bool preempted, struct task_struct* task) {
  struct lb_cpu* cpu = this_cpu();
  if (!cpu) return 0;
  start_meter(&cpu->meters[LB_METER_OF_SWITCHES]);
  if (!preempted) note_sleep(cpu, task);
  return stop_meter(&cpu->meters[LB_METER_OF_SWITCHES]);
}
