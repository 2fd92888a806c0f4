// Learns who holds a lock from its "owner word": the field in which a mutex, rwsem or rt-mutex
// names the task that holds it. docs/dev/lock-holders.md says what each kind of evidence proves.
#pragma once

#include "bpf/probes/holders/next.bpf.h"

#define THIEF_MEMORY (1000 * MS)

static __always_inline __u64 recent_thieves(const struct lb_lock* lock, __u64 now) {
  return now - lock->last_theft < THIEF_MEMORY ? lock->thieves : 0;
}

static __always_inline __u64 mark_of(const struct lb_actor* thief) {
  return 1ULL << (mix(0, thief->cgroup) >> 58);
}

// Whether the recorded holder may have lost the rwsem and taken it back unseen. While a reader is
// first in line, spinning writers can take ("steal") the lock from each other without any
// tracepoint. A workload that was seen to steal it in the last second is not trusted to have held
// it throughout.
static __always_inline bool may_have_stolen_it_back(const struct lb_lock* lock,
                                                    const struct lb_wait* wait, __u64 now) {
  return wait->flags == LB_READ && (recent_thieves(lock, now) & mark_of(&lock->holder));
}

// Called when the lock's owner field names `owner`, but the lock's history has another holder or
// none. Gives the earliest time since which that task has provably held the lock, which may be just
// `now`.
static __always_inline __u64 start_of_hold(const struct lb_lock* lock, const struct lb_wait* wait,
                                           const struct lb_actor* owner, __u64 now) {
  bool seen_at_the_mark = !wait->woken && is_same_task(owner, &wait->owner) &&
                          wait->owner.evidence == LB_BY_OWNER &&
                          later(lock->since, lock->missed) <= wait->mark;
  if (seen_at_the_mark) return wait->mark;
  // If a writer is first in line and has slept since `lock->since`, the lock cannot have changed
  // hands after that, because any release would have woken the writer.
  bool guarded = !lock->holder.cgroup && !awaits_next(lock) && lock->since == lock->visible_from &&
                 lock->since > lock->missed && lock->next_is_writer;
  return guarded ? lock->since : now;
}

// Compares the holder in the lock's history with the lock's own owner field, and corrects the
// history if they differ. With `confirm`, it also records who is responsible for the time up to
// now. That is the first waiter (lock->next) if it has been woken and has no CPU yet. Otherwise it
// is the owner, for as long as it has provably held the lock.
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

// Notes a mutex's owner before this waiter spins. If another task is spinning already, it may get
// the mutex first, and it records that only if it sees a waiter behind it. `behind_spinner`
// therefore warns that the noted owner may not have kept the mutex for this waiter's whole spin.
static __always_inline void remember_owner(struct lb_wait* wait) {
  wait->behind_spinner = has_spinner(wait->lock);
  order_loads();
  read_owner(&wait->owner, wait);
}

// Records in the lock's history that a woken waiter has run without getting the lock. It is called
// when that waiter starts to spin again, or gives up its wait.
VERIFIED_ONCE int record_return(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = wait ? claim_history(history, wait->lock, now) : 0;
  if (!lock) return 0;
  stop_awaiting(lock, wait, now);
  let_go(lock);
  return 0;
}
