// Learns who holds a lock by seeing it pass from one waiter to the next (a "handover"). A waiter
// "wins" a lock when its wait ends with the lock taken. If another task is already spinning for the
// lock, the winner is taken to hold it until the next win.
#pragma once

#include "bpf/probes/holders/governor.bpf.h"

// The task of `wait` has just got the lock, and this records how long the previous holder had it. A
// spinning waiter takes a lock as soon as it is free, so the previous holder must have kept it
// until now. That is not true of a waiter that slept, so nothing is recorded for one.
VERIFIED_ONCE int close_hold_before(struct lb_lock* lock, const struct lb_wait* wait, __u64 now) {
  if (!lock || !wait || wait->woken) return 0;
  bool changed_hands = later(lock->since, lock->missed) > wait->mark;
  if (kind_has(wait->flags, LB_ONLY_SPINS)) {
    if (!changed_hands || !knows_holder(lock)) return 0;
    return add_span(lock, &lock->holder, lock->since, now, wait->start);
  }
  __u64 ready_until = now - excess(cpu_delay_of(bpf_get_current_task_btf()), wait->cpu_delay);
  if (knows_holder(lock) && (changed_hands || is_same_task(&wait->owner, &lock->holder))) {
    // A mutex that is handed straight to a waiter names that waiter as its owner. The waiter must
    // not be blamed for its own wait.
    if (lock->holder.tid == wait->self.tid) return 0;
    __u64 from = changed_hands ? lock->since : wait->mark;
    return add_span(lock, &lock->holder, from, ready_until, wait->start);
  }
  if (changed_hands || wait->behind_spinner) return 0;
  return add_span(lock, &wait->owner, wait->mark, ready_until, wait->start);
}

VERIFIED_ONCE int record_win(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = wait ? claim_history(history, wait->lock, now) : 0;
  if (!lock) return 0;
  if (kind_has(wait->flags, LB_HANDS_OVER)) close_hold_before(lock, wait, now);
  if (!kind_has(wait->flags, LB_ONLY_SPINS)) stop_awaiting(lock, wait, now);
  change_hands(lock, now);
  if (kind_has(wait->flags, LB_ONE_HOLDER)) {
    lock->holder = wait->self;
    lock->holder.evidence = LB_BY_HANDOVER;
  }
  let_go(lock);
  return 0;
}

// Whether the waiter only spun, without ever sleeping, and the lock's history recorded no change of
// holder meanwhile. Most waits on a very busy lock are like that.
static __always_inline bool saw_no_change(const struct lb_lock* lock, const struct lb_wait* wait) {
  return !wait->woken && wait->mark == wait->start && !wait->behind_spinner &&
         lock->since <= wait->start && lock->missed <= wait->start && lock->newest <= wait->start;
}

// Records that the running task has got the lock after a wait that was not timed, for example
// because the user's filters exclude the task. That shows who has the lock from now on, but not how
// long the previous holder kept it.
VERIFIED_ONCE int record_untimed_win(int history, __u64 address, __u32 context) {
  __u64 now = bpf_ktime_get_ns();
  expire_history(history, now);
  if (is_resting_fully(history, now)) return 0;
  struct lb_lock* lock = claim_history(history, address, now);
  if (!lock) return 0;
  change_hands(lock, now);
  if (kind_has(lock->flags, LB_HANDS_OVER) && !kind_has(lock->flags, LB_HAS_MODES)) {
    describe_current(&lock->holder, bpf_get_current_task_btf(), context);
    lock->holder.evidence = LB_BY_HANDOVER;
  }
  let_go(lock);
  return 0;
}

// The task of `wait` has just got the lock, and a stack was taken for its wait. That stack also
// shows where it took the lock, so this stores it as the stack of the lock's holder too.
VERIFIED_ONCE int lend_stack(int history, const struct lb_wait* wait) {
  if (!wait) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  if (is_same_task(&lock->holder, &wait->self)) lock->holder.ticket = wait->self.ticket;
  let_go(lock);
  return 0;
}
