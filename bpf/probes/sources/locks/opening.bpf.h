// Handles the start of a wait for a lock: finds room to keep the wait, finds what object the lock
// lies in, and notes the lock's owner.
#pragma once

#include "bpf/probes/holders/governor.bpf.h"
#include "bpf/probes/holders/release.bpf.h"
#include "bpf/probes/sources/filter.bpf.h"
#include "bpf/probes/sources/locks/classify.bpf.h"
#include "bpf/probes/sources/locks/slots.bpf.h"
#include "bpf/probes/sources/sleeps/sleep_filter.bpf.h"

// Enough frames to get past the tracing and locking code to the lock's caller.
#define CALLER_DEPTH 12

static __always_inline __u32 hash_callers(void* tracepoint, struct lb_cpu* cpu) {
  __u64 hash = 0;
  bpf_get_stack(tracepoint, cpu->callers, CALLER_DEPTH * sizeof(__u64), 0);
#pragma unroll
  for (__u32 i = 0; i < CALLER_DEPTH; i++) hash = mix(hash, cpu->callers[i]);
  return hash >> 32;
}

static __always_inline bool is_watched(struct task_struct* task, __u32 flags, __u32 context) {
  return (config.kinds >> (flags & 63) & 1) && passes_filters(task, context);
}

// Starts a wait. The caller has already described the waiting task in `wait->self`. Gives the index
// of the lock's record of recent holders (see holders/history.bpf.h), or -1 if it has none.
// `watched` says whether the waiter passes the user's filters. Waiters that do not pass get here
// too, because one of them may get the lock and then hold up a waiter that does.
static __always_inline int open_wait(struct lb_wait* wait, __u64 lock, __u32 flags, __u32 context,
                                     bool watched) {
  __u64 now = bpf_ktime_get_ns();
  wait->lock = lock;
  wait->start = now;
  wait->mark = now;
  wait->flags = flags;
  wait->context = context;
  wait->watched = watched;
  wait->woken = false;
  wait->behind_spinner = false;
  wait->reason = flags == LB_SPIN || flags == LB_MUTEX ? LB_UNSEEN : reason_in(lock, flags);
  wait->starved.to = 0;
  wait->owner.cgroup = 0;
  if (watched) ensure_classified(wait);
  store_release(wait->charged, now);
  bool spinning = kind_has(flags, LB_ONLY_SPINS);
  return watched ? want_history(lock, flags, spinning, now) : find_history(lock, spinning);
}

// begin_spin() and begin_sleep() give the new wait if they started one that passes the user's
// filters, and otherwise null.
static __always_inline struct lb_wait* begin_spin(struct lb_cpu* cpu, struct task_struct* task,
                                                  __u64 lock, __u32 flags, __u64 context) {
  if (is_inside_rwlock(cpu->spinning[context], lock)) return 0;
  drop_stale_spins(cpu, context);
  // A task that waits for a sleeping lock, such as a mutex, can also spin on the spinlock inside it
  // and on the scheduler's spinlocks. That time is part of the wait for the sleeping lock, and is
  // not counted again.
  bool watched =
      is_watched(task, flags, context) && (context != LB_IN_TASK || find_slot(task->pid) < 0);
  bool timed = watched || find_history(lock, true) >= 0;
  if (timed) {
    describe_current(&cpu->spins[context].self, task, context);
    fetch_history(open_wait(&cpu->spins[context], lock, flags, context, watched));
  }
  cpu->spinning[context] =
      lock | (kind_has(flags, LB_HAS_MODES) ? LB_SPINS_ON_RWLOCK : 0) | (timed ? LB_SPIN_TIMED : 0);
  return watched ? &cpu->spins[context] : 0;
}

// For a waiter that has run since its last wake-up, gives the time at which it got a CPU. If the
// delay from the wake-up until then is the longest so far in this wait, it is kept in
// wait->starved.
static __always_inline __u64 note_starving(struct lb_wait* wait, __u64 now) {
  __u64 ran = got_cpu_at(wait->self.task, wait->mark, now);
  if (ran - wait->mark > excess(wait->starved.to, wait->starved.from)) {
    wait->starved = (struct lb_stretch){wait->mark, ran};
  }
  return ran;
}

// Handles a further contention_begin within one wait for a mutex. The kernel fires that tracepoint
// again each time that the waiter changes from spinning to sleeping, or back.
VERIFIED_ONCE int continue_mutex(struct lb_wait* wait, bool spins) {
  if (!wait) return 0;
  __u64 now = bpf_ktime_get_ns();
  int history = find_history(wait->lock, false);
  bool spared = is_spared(history, wait, now);
  if (!spins) {
    // The waiter is about to sleep. If the recording of holders is paused (`spared`), other tasks
    // can get the mutex unrecorded meanwhile. Setting `behind_spinner` keeps the owner that this
    // waiter noted before its spin from being blamed for that time.
    wait->behind_spinner |= spared;
    return spared ? 0 : observe_owner(history, wait, now, false);
  }
  if (!spared) {
    measure_clock_gap(now);
    note_starving(wait, now);
    record_return(history, wait, now);
  }
  wait->mark = now;
  wait->woken = false;
  wait->cpu_delay = cpu_delay_of(bpf_get_current_task_btf());
  remember_owner(wait);
  return 0;
}

static __always_inline struct lb_wait* begin_sleep(struct lb_cpu* cpu, struct task_struct* task,
                                                   __u64 lock, __u32 flags, __u32 context) {
  bool spins = flags & LB_SPIN;
  struct lb_wait* wait = wait_in(find_slot(task->pid));
  flags &= ~LB_SPIN;
  if (!spins && seems_to_await_work(task)) layout.has_locks_in_idle_calls = true;
  if (wait && wait->lock == lock && flags == LB_MUTEX && (!spins || wait->woken)) {
    continue_mutex(wait, spins);
    return 0;
  }
  if (wait && wait->lock != lock && kind_has(wait->flags, LB_NESTS_SLEEPS)) return 0;
  if (wait) abandon_wait(cpu, wait);

  // A sleeping waiter is tracked even if the user's filters exclude it. The release that wakes it
  // shows who held the lock, and a task that passes the filters may be waiting for the same lock.
  bool watched = is_watched(task, flags, context);
  if (!wait && !watched && spins && find_history(lock, false) < 0) return 0;
  if (!wait) wait = wait_in(claim_slot(task->pid, cgroup_of(task)));
  if (!wait) {
    if (watched && (spins || flags != LB_MUTEX)) shared_add(cpu->account.lost_waits, 1);
    return 0;
  }
  wait->cpu_delay = cpu_delay_of(task);
  describe_current(&wait->self, task, context);
  int history = open_wait(wait, lock, flags, context, watched);
  if (spins) {
    fetch_history(history);
    remember_owner(wait);
  } else if (rests_until(history)) {
    if (watched) glance_at_owner(wait);
  } else if (history >= 0) {
    observe_owner(history, wait, wait->start, false);
    if (flags & LB_PERCPU) watch_draining(history, lock);
  }
  return watched ? wait : 0;
}
