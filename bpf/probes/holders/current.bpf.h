// Who has a lock now, and why they are slow to release it.
#pragma once

#include "bpf/probes/holders/freezes.bpf.h"
#include "bpf/probes/holders/readers.bpf.h"

// The first waiter in a lock's queue may be woken and then get no CPU. Once that has lasted this
// long, that task is reported as the cause of the waits behind it, whoever has the lock.
#define STARVED (20 * MS)

VERIFIED_ONCE int state_of(__u64 address, __u32 tid, bool has_open_wait) {
  struct task_struct* task = (void*)address;
  if (!task || !is_alive(task, tid)) return LB_GONE;
  __u32 state = BPF_CORE_READ(task, __state) & ~TASK_WAKING;
  if ((state & (TASK_FROZEN | TASK_INTERRUPTIBLE)) && is_paused(task)) return LB_FROZEN;
  if (state & TASK_STOPPED_OR_TRACED) return LB_STOPPED;
  bool on_cpu = is_on_cpu(address);
  if (is_runnable(address)) state = 0;
  if (!state && !on_cpu && is_throttled(task)) return LB_THROTTLED;
  if ((state || on_cpu) && has_open_wait) return LB_BLOCKED;
  if (is_short_of_memory(task)) return LB_RECLAIM;
  if (on_cpu) return LB_RUNNING;
  if (!state) return LB_PREEMPTED;
  return BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) ? LB_IO : LB_SLEEPING;
}

static __always_inline bool awaits_cpu(const struct lb_wait* wait) {
  return wait->woken && !config.locked_down && !can_be_woken(wait->self.task);
}

// Corrects or fills in `holder` from what the probes have recorded about the lock (its history). On
// entry `holder` is the task in the lock's owner field, or a task proved to hold the lock for
// reading, or empty.
VERIFIED_ONCE int consult_history(struct lb_actor* holder, int history, const struct lb_wait* wait,
                                  __u64 now) {
  struct lb_lock* lock = holder && wait ? claim_history(history, wait->lock, 0) : 0;
  if (!lock) return 0;
  if (awaits_next(lock) && (!holder->cgroup || now > lock->next_woken + STARVED)) {
    *holder = lock->next;
  } else if (knows_holder(lock) && is_same_task(holder, &lock->holder)) {
    holder->cgroup = lock->holder.cgroup;
  } else if (kind_has(wait->flags, LB_ONLY_SPINS) ||
             ((wait->flags & LB_PERCPU) && !lock->draining)) {
    // These kinds of lock do not record their owner. But if a task was seen to get the lock after
    // this wait began, and no task has been seen to get it since, that task still has it.
    if (knows_holder(lock) && lock->since > wait->start) *holder = lock->holder;
  }
  let_go(lock);
  return 0;
}

// Fills `holder` with the task that has the lock now. If no holder is proved, it sets
// holder->reason to say why, and any task that `holder` then names is only a suspect.
VERIFIED_ONCE int find_holder(struct lb_actor* holder, int history, const struct lb_wait* wait,
                              const struct lb_readers* readers, __u64 now) {
  if (!holder || !wait || !readers) return 0;
  if (awaits_cpu(wait)) {
    holder->reason = LB_WAKEUP;
    return 0;
  }
  read_owner(holder, wait);
  if (readers->count) *holder = readers->actors[0];
  consult_history(holder, history, wait, now);
  find_freezer(holder, wait);
  if (holder->cgroup) return 0;
  if (wait->reason != LB_READERS || !find_last_reader(holder, wait)) holder->cgroup = 0;
  holder->reason = wait->reason;
  return 0;
}
