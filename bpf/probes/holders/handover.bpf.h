// Evidence from handovers. A waiter "wins" a lock when its wait ends with the lock taken. If
// another task is already spinning for the lock, the winner is taken to hold it until the next win.
#pragma once

#include "bpf/probes/holders/governor.bpf.h"

// Records the hold that this win ends. A winner that spun would have taken the lock as soon as it
// was free, so the last holder kept it until now.
VERIFIED_ONCE int close_hold_before(struct lb_lock* lock, const struct lb_wait* wait, __u64 now) {
  if (!lock || !wait || wait->woken) return 0;
  bool changed_hands = later(lock->since, lock->missed) > wait->mark;
  if (kind_has(wait->flags, LB_ONLY_SPINS)) {
    if (!changed_hands || !knows_holder(lock)) return 0;
    return add_span(lock, &lock->holder, lock->since, now, wait->start);
  }
  __u64 ready_until = now - excess(cpu_delay_of(bpf_get_current_task_btf()), wait->cpu_delay);
  if (knows_holder(lock) && (changed_hands || is_same_task(&wait->owner, &lock->holder))) {
    // A mutex handed to this very waiter was not keeping it waiting.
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

// Whether the wait was a single spin, during which the history recorded nothing new. Most waits on
// a very busy lock are like that.
static __always_inline bool saw_no_change(const struct lb_lock* lock, const struct lb_wait* wait) {
  return !wait->woken && wait->mark == wait->start && !wait->behind_spinner &&
         lock->since <= wait->start && lock->missed <= wait->start && lock->newest <= wait->start;
}

// Records a win by a waiter outside the filter, whose wait was not timed. It shows who has the lock
// from now on, but not how long the last holder kept it.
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

// Reuses the stack that was taken for a winner's wait as the stack of its hold, since it also shows
// where the hold begins.
VERIFIED_ONCE int lend_stack(int history, const struct lb_wait* wait) {
  if (!wait) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  if (is_same_task(&lock->holder, &wait->self)) lock->holder.ticket = wait->self.ticket;
  let_go(lock);
  return 0;
}
