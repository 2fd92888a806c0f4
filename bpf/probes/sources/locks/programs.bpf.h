// The probes on the start and end of a wait for a lock. As much work as possible is in lb_begin,
// whose task is about to wait anyway. lb_end runs with the lock held, so its time delays the next
// waiter too. The kernel fires these tracepoints neither for the first CPU to spin on a spinlock
// that is not paravirtual, nor for a task that gets an rwsem by spinning without sleeping.
#pragma once

#include "bpf/probes/holders/freezes.bpf.h"
#include "bpf/probes/holders/release.bpf.h"
#include "bpf/probes/sources/locks/closing.bpf.h"
#include "bpf/probes/sources/locks/opening.bpf.h"

SEC("tp_btf/contention_begin")
int BPF_PROG(lb_begin, void* address, unsigned int flags) {
  struct lb_cpu* cpu = this_cpu();
  if (!cpu) return 0;
  start_meter(&cpu->meters[LB_METER_OF_BEGINS]);
  struct task_struct* task = bpf_get_current_task_btf();
  __u64 lock = (__u64)address;
  __u64 context = context_on(cpu);
  struct lb_wait* opened = kind_has(flags, LB_ONLY_SPINS)
                               ? begin_spin(cpu, task, lock, flags, context)
                               : begin_sleep(cpu, task, lock, flags, context);
  if (config.split_caller && opened) opened->callers = hash_callers(ctx, cpu);
  return stop_meter(&cpu->meters[LB_METER_OF_BEGINS]);
}

SEC("tp_btf/contention_end")
int BPF_PROG(lb_end, void* address, int result) {
  struct lb_cpu* cpu = this_cpu();
  if (!cpu) return 0;
  start_meter(&cpu->meters[LB_METER_OF_ENDS]);
  __u64 lock = (__u64)address;
  __u64 context = context_on(cpu);
  __u64 spinning = cpu->spinning[context];
  if (!is_inside_rwlock(spinning, lock)) {
    end_wait(ctx, cpu, lock, context, spinning, result == 0);
    drop_stale_spins(cpu, context);
  }
  return stop_meter(&cpu->meters[LB_METER_OF_ENDS]);
}

// Handles the wake-up of `task`, which is waiting for a lock. `by_a_task` says that the waker is
// another task and not an interrupt, so that it may be the holder releasing the lock.
static __always_inline void wake_waiter(void* tracepoint, struct lb_cpu* cpu, struct lb_wait* wait,
                                        struct task_struct* task, bool by_a_task) {
  __u64 now = bpf_ktime_get_ns();
  int history = find_history(wait->lock, false);
  if (!is_spared(history, wait, now)) {
    __u64 cpu_delay = cpu_delay_of(task);
    __u64 asleep_since = wait->mark + excess(cpu_delay, wait->cpu_delay);
    // `asleep_since` leaves out the time that the task has waited for a CPU since wait->mark, going
    // by the scheduler's `run_delay`. From Linux 6.12 that counter can wrongly include a whole
    // sleep. So the result is capped at the time when the task last got a CPU.
    if (asleep_since > wait->mark)
      asleep_since = earlier(asleep_since, got_cpu_at(wait->self.task, wait->mark, now));
    if (wait->woken) asleep_since = later(asleep_since, note_starving(wait, now));
    if (by_a_task && !kind_has(wait->flags, LB_OWNERLESS)) {
      if (wait->flags & LB_PERCPU) blame_freezer(wait, now);
      record_wake(tracepoint, &cpu->account, history, wait, asleep_since, now);
    }
    wait->cpu_delay = cpu_delay;
  }
  wait->mark = now;
  wait->woken = true;
}
