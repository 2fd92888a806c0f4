// SPDX-License-Identifier: MIT OR GPL-2.0-only
//
// The probes run inside the kernel's lock slow paths, often with that lock held. So they take no
// lock, allocate nothing and wake nobody, and lb_begin does all that it can: its task is about to
// wait anyway, while lb_end keeps the next waiter waiting.
//
// Every wait is counted, and few are unwound. The tracepoints miss the first spinner on a native
// spinlock and an rwsem's optimistic spinners. docs/design.md has the tables and the other limits.

#include "blame.bpf.h"
#include "changes.bpf.h"
#include "evidence.bpf.h"
#include "filter.bpf.h"
#include "queries.bpf.h"
#include "rows.bpf.h"
#include "waits.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

// Enough frames to get past the tracing and locking code to the lock's caller.
#define CALLER_DEPTH 12

static __always_inline __u32 hash_callers(void* tracepoint) {
  __u64 frames[CALLER_DEPTH];
  __u64 hash = 0;
  bpf_get_stack(tracepoint, frames, sizeof frames, 0);
#pragma unroll
  for (__u32 i = 0; i < CALLER_DEPTH; i++) hash = mix(hash, frames[i]);
  return hash >> 32;
}

// Unwatched waiters get here too when a watched one needs to know that they won the lock.
// Gives the number of the lock's history, or -1.
static __always_inline int open_wait(struct lb_wait* wait, struct task_struct* task, __u64 lock,
                                     __u32 flags, __u32 context, bool watched) {
  __u64 now = bpf_ktime_get_ns();
  wait->lock = lock;
  wait->start = now;
  wait->mark = now;
  wait->flags = flags;
  wait->context = context;
  wait->watched = watched;
  wait->woken = false;
  wait->behind_spinner = false;
  wait->owner.cgroup = 0;
  describe_current(&wait->self, task, context);
  if (watched) ensure_classified(wait);
  barrier();
  SHARED(wait->charged) = now;
  return watched ? want_history(lock, flags, is_spinning_lock(flags), now)
                 : find_history(lock, is_spinning_lock(flags));
}

// Both of these give the wait if they opened a watched one.
static __always_inline struct lb_wait* begin_spin(struct lb_cpu* cpu, struct task_struct* task,
                                                  __u64 lock, __u32 flags, __u64 context) {
  if (is_inside_rwlock(cpu->spinning[context], lock)) return 0;
  drop_stale_spins(cpu, context);
  // A sleeping wait spins on its wait_lock and the scheduler's locks, and that time is its own.
  bool watched =
      is_watched(task, flags, context) && (context != LB_IN_TASK || find_slot(task->pid) < 0);
  bool timed = watched || find_history(lock, true) >= 0;
  if (timed) fetch_history(open_wait(&cpu->spins[context], task, lock, flags, context, watched));
  cpu->spinning[context] =
      lock | (flags != LB_SPIN ? LB_SPINS_ON_RWLOCK : 0) | (timed ? LB_SPIN_TIMED : 0);
  return watched ? &cpu->spins[context] : 0;
}

// A mutex begins again each time that it turns from spinning to sleeping or back.
VERIFIED_ONCE int continue_mutex(struct lb_wait* wait, bool spins) {
  if (!wait) return 0;
  __u64 now = bpf_ktime_get_ns();
  if (!spins) return observe_owner(find_history(wait->lock, false), wait, now, false);
  wait->mark = now;
  wait->woken = false;
  wait->cpu_delay = cpu_delay_of(bpf_get_current_task_btf());
  remember_owner(wait);
  return 0;
}

static __always_inline bool can_contain_sleeps(__u32 flags) {
  return (flags & LB_PERCPU) || ((flags & LB_RT) && flags != LB_RT);
}

static __always_inline struct lb_wait* begin_sleep(struct lb_cpu* cpu, struct task_struct* task,
                                                   __u64 lock, __u32 flags, __u32 context) {
  bool spins = flags & LB_SPIN;
  struct lb_wait* wait = wait_in(find_slot(task->pid));
  flags &= ~LB_SPIN;
  if (wait && wait->lock == lock && flags == LB_MUTEX && (!spins || wait->woken)) {
    continue_mutex(wait, spins);
    return 0;
  }
  if (wait && wait->lock != lock && can_contain_sleeps(wait->flags)) return 0;
  if (wait) abandon_wait(cpu, wait);

  // An unwatched sleeper gets a slot too: the release that wakes it may end a watched wait's cause.
  bool watched = is_watched(task, flags, context);
  if (!wait && !watched && spins && find_history(lock, false) < 0) return 0;
  if (!wait) wait = wait_in(claim_slot(task->pid));
  if (!wait) {
    if (watched && (spins || flags != LB_MUTEX)) __sync_fetch_and_add(&cpu->lost_waits, 1);
    return 0;
  }
  wait->cpu_delay = cpu_delay_of(task);
  int history = open_wait(wait, task, lock, flags, context, watched);
  if (spins) {
    fetch_history(history);
    remember_owner(wait);
  } else if (history >= 0) {
    observe_owner(history, wait, wait->start, false);
  }
  return watched ? wait : 0;
}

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

// Leaves the wait's shares in cpu->blame, and the lock's history up to date.
static __always_inline void find_blame(struct lb_cpu* cpu, const struct lb_wait* wait, int history,
                                       bool won, bool kept_cpu, const struct period* period,
                                       __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  if (won && kept_cpu && lock && !is_rwsem(wait->flags) && waited_alone(lock, wait)) {
    // With nobody behind, the history need only forget its holder. Unwritten, it stays in caches.
    if (knows_holder(lock)) SHARED(lock->missed) = now;
    blame_one(&cpu->blame, &wait->owner, period, now);
    return;
  }
  if (won) {
    record_win(history, wait, now);
  } else {
    observe_owner(history, wait, now, true);
  }
  if (wait->watched) apportion(&cpu->blame, lock, period, now);
}

static __always_inline void finish_wait(void* tracepoint, struct lb_cpu* cpu, struct lb_wait* wait,
                                        bool won, bool kept_cpu) {
  int history = find_history(wait->lock, is_spinning_lock(wait->flags));
  // Closing is a full barrier. It lets the agent flip `half` and then tell from `writes` that the
  // old table is idle, and it keeps the agent from charging time that lies after `now`.
  SHARED(cpu->writes) = cpu->writes + 1;
  __u64 charged = close_wait(wait);
  if (!wait->watched && history < 0) return;
  __u64 now = bpf_ktime_get_ns();
  struct period period = {wait->start, charged, wait->woken ? wait->mark : now};
  find_blame(cpu, wait, history, won, kept_cpu, &period, now);
  if (!charged || !wait->watched) {
    expire_history(history, now);
    return;
  }
  charge(tracepoint, cpu, wait, now);
  if (wait->context != LB_IN_TASK) discount_interrupted(cpu, wait->context, excess(now, charged));
  if (config.stall_ns && now - wait->start >= config.stall_ns) {
    if (!wait->self.ticket && afford_stack(cpu, now, true)) {
      wait->self.ticket = take_stack(tracepoint);
    }
    publish_long_wait(cpu, wait, now);
  }
  if (wait->self.ticket) lend_stack(history, wait);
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
