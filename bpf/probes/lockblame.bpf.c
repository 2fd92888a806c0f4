// SPDX-License-Identifier: MIT OR GPL-2.0-only
//
// The probes run inside the kernel's lock slow paths, often with that lock held. So they take no
// lock, allocate nothing and wake nobody, and lb_begin does all that it can: its task is about to
// wait anyway, while lb_end keeps the next waiter waiting.
//
// Every wait is counted, and few are unwound. The tracepoints miss the first spinner on a native
// spinlock and an rwsem's optimistic spinners. docs/design.md has the tables and the other limits.

#include "changes.bpf.h"
#include "closing.bpf.h"
#include "opening.bpf.h"
#include "queries.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

SEC("tp_btf/contention_begin")
int BPF_PROG(lb_begin, void* address, unsigned int flags) {
  struct lb_cpu* cpu = entry_of(&cpus, bpf_get_smp_processor_id());
  if (!cpu) return 0;
  struct task_struct* task = bpf_get_current_task_btf();
  __u64 lock = (__u64)address;
  __u64 context = bounded(current_context(cpu), LB_CONTEXTS);
  struct lb_wait* opened = is_spinning_lock(flags) ? begin_spin(cpu, task, lock, flags, context)
                                                   : begin_sleep(cpu, task, lock, flags, context);
  if (config.split_caller && opened) opened->callers = hash_callers(ctx);
  return 0;
}

SEC("tp_btf/contention_end")
int BPF_PROG(lb_end, void* address, int result) {
  struct lb_cpu* cpu = entry_of(&cpus, bpf_get_smp_processor_id());
  if (!cpu) return 0;
  __u64 lock = (__u64)address;
  __u64 context = bounded(current_context(cpu), LB_CONTEXTS);
  __u64 spinning = cpu->spinning[context];
  if (is_inside_rwlock(spinning, lock)) return 0;

  // The spin comes first: a semaphore's or rt-mutex's inner lock has the outer one's address.
  bool spun = (spinning & ~(__u64)LB_SPIN_BITS) == lock;
  struct lb_wait* wait = spun && (spinning & LB_SPIN_TIMED) ? &cpu->spins[context] : 0;
  int slot = -1;
  bool kept_cpu = true;
  if (!spun && context < LB_IN_HARDIRQ) {
    struct task_struct* task = bpf_get_current_task_btf();
    slot = find_slot(task->pid);
    wait = wait_in(slot);
    kept_cpu = wait && wait->cpu_delay == cpu_delay_of(task);
  }
  if (wait && wait->lock == lock) {
    finish_wait(ctx, cpu, wait, result == 0, kept_cpu);
    barrier();
    SHARED(cpu->writes) = cpu->writes + 1;
    if (slot >= 0) free_slot(slot);
  } else if (result == 0) {
    int history = find_history(lock, spun);
    if (history >= 0) record_untimed_win(history, lock, context);
  }
  if (spun) cpu->spinning[context] = 0;
  drop_stale_spins(cpu, context);
  return 0;
}

SEC("tp_btf/sched_waking")
int BPF_PROG(lb_wake, struct task_struct* task) {
  struct lb_wait* wait = wait_in(find_slot(task->pid));
  if (!wait) return 0;
  struct lb_cpu* cpu = entry_of(&cpus, bpf_get_smp_processor_id());
  if (!cpu) return 0;
  struct task_struct* current = bpf_get_current_task_btf();
  __u64 now = bpf_ktime_get_ns();
  __u64 cpu_delay = cpu_delay_of(task);
  // A timer's wake-up runs on top of a bystander, and a semaphore has no holder.
  if (wait->flags && current_context(cpu) == LB_IN_TASK && current->pid != task->pid) {
    record_wake(ctx, cpu, current, wait, wait->mark + excess(cpu_delay, wait->cpu_delay), now);
  }
  wait->mark = now;
  wait->cpu_delay = cpu_delay;
  wait->woken = true;
  return 0;
}
