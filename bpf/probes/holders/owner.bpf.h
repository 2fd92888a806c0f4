// Evidence from the owner word. docs/holders.md says what each kind of evidence proves.
#pragma once

#include "bpf/probes/holders/next.bpf.h"

#define THIEF_MEMORY (1000 * MS)

static __always_inline __u64 recent_thieves(const struct lb_lock* lock, __u64 now) {
  return now - lock->last_theft < THIEF_MEMORY ? lock->thieves : 0;
}

static __always_inline __u64 mark_of(const struct lb_actor* thief) {
  return 1ULL << (mix(0, thief->cgroup) >> 58);
}

// While a reader is first in line, spinning writers can take an rwsem from each other unseen. So a
// workload that has lately been caught doing that may not have kept the lock throughout.
static __always_inline bool may_have_stolen_it_back(const struct lb_lock* lock,
                                                    const struct lb_wait* wait, __u64 now) {
  return wait->flags == LB_READ && (recent_thieves(lock, now) & mark_of(&lock->holder));
}

// The lock names an owner that the history does not know of. This says since when it has had the
// lock.
static __always_inline __u64 start_of_hold(const struct lb_lock* lock, const struct lb_wait* wait,
                                           const struct lb_actor* owner, __u64 now) {
  bool seen_at_the_mark = !wait->woken && is_same_task(owner, &wait->owner) &&
                          wait->owner.evidence == LB_BY_OWNER &&
                          later(lock->since, lock->missed) <= wait->mark;
  if (seen_at_the_mark) return wait->mark;
  // A writer that is first in line has slept since then, and any release would have woken it.
  bool guarded = !lock->holder.cgroup && !awaits_next(lock) && lock->since == lock->visible_from &&
                 lock->since > lock->missed && lock->next_is_writer;
  return guarded ? lock->since : now;
}

// Checks the recorded holder against the owner word. With `confirm`, a match becomes a span.
VERIFIED_ONCE int observe_owner(int history, const struct lb_wait* wait, __u64 now, bool confirm) {
  if (!wait) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  catch_up_with_next(lock, now);
  struct lb_actor owner = {};
  read_owner(&owner, wait);
  bool recorded = knows_holder(lock) && is_same_task(&owner, &lock->holder);
  if (!recorded && (owner.cgroup || lock->holder.cgroup)) {
    lock->since = start_of_hold(lock, wait, &owner, now);
    lock->holder = owner;
  }
  if (confirm && awaits_next(lock)) {
    add_reason(lock, &lock->next, lock->next_woken, now, wait->start);
  } else if (confirm && owner.cgroup && !may_have_stolen_it_back(lock, wait, now)) {
    lock->holder.evidence = LB_BY_OWNER;
    add_span(lock, &lock->holder, unbroken_since(lock, wait), now, wait->start);
  }
  let_go(lock);
  return 0;
}

// Notes a mutex's owner before a spin. If another task is spinning already, that one may win
// without seeing anyone behind it and record nothing, so the owner alone then proves nothing.
static __always_inline void remember_owner(struct lb_wait* wait) {
  wait->behind_spinner = has_spinner(wait->lock);
  order_loads();
  read_owner(&wait->owner, wait);
}

// Called by a waiter that was woken but has not got the lock, as it spins again or gives up.
VERIFIED_ONCE int record_return(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = wait ? claim_history(history, wait->lock, now) : 0;
  if (!lock) return 0;
  stop_awaiting(lock, wait, now);
  let_go(lock);
  return 0;
}
