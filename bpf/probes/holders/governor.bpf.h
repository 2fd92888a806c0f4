// Puts a ceiling on the cost of evidence. Each CPU may gather it for only so many short waits a
// second. Past that, the lock rests: its short waits are still timed and counted, but they leave
// its history alone, which is the memory that all its CPUs would write. A long wait ends the rest.
//
// Only mutexes and rwsems rest. A spinlock names no owner, so a long spin would have no evidence
// unless every winner with someone behind it had recorded itself.
#pragma once

#include "bpf/probes/holders/owner.bpf.h"

#define SHORT_WAIT (100 * US)
#define REST (8 * MS)
#define EVIDENCE_SAVINGS (128 * MS)

static __always_inline __u64 rests_until(int history) {
  struct lb_lock_set* set = set_with(history);
  return set ? SHARED(set->rests_until[way_of(history)]) : 0;
}

static __always_inline void set_rest(int history, __u64 until) {
  struct lb_lock_set* set = set_with(history);
  if (set) SHARED(set->rests_until[way_of(history)]) = until;
}

static __always_inline bool is_short(const struct lb_wait* wait, __u64 now) {
  return now - wait->start < SHORT_WAIT;
}

// Called when a wait has had its evidence. If this CPU cannot pay for that, the lock starts to
// rest.
VERIFIED_ONCE int pay_for_evidence(struct lb_account* account, int history,
                                   const struct lb_wait* wait, __u64 now) {
  if (!account || !wait || !is_short(wait, now)) return 0;
  if (wait->flags != LB_MUTEX && !is_rwsem(wait->flags)) return 0;
  __u64 spent_until =
      later(account->evidence_budget, excess(now, EVIDENCE_SAVINGS)) + config.evidence_price;
  if (spent_until <= now) {
    account->evidence_budget = spent_until;
    return 0;
  }
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  // A waiter that has been woken and has not run may be in for a long wait.
  if (!awaits_next(lock)) {
    change_hands(lock, now);
    set_rest(history, now + REST);
  }
  let_go(lock);
  return 0;
}

// Starts the history afresh. The caller knows that the lock has not changed hands unrecorded after
// `quiet_from`, except while `wait` itself was awake.
VERIFIED_ONCE int end_rest(int history, const struct lb_wait* wait, __u64 quiet_from, __u64 now) {
  struct lb_lock* lock = wait ? claim_history(history, wait->lock, now) : 0;
  if (!lock) return 0;
  if (rests_until(history)) {
    lock->missed = later(later(lock->missed, lock->since), quiet_from);
    change_hands(lock, lock->missed + 1);
    lock->visible_from = lock->since;
    lock->next.cgroup = 0;
    lock->next_is_writer = wait->flags != LB_READ;
    if (wait->woken) {
      expect_next(lock, wait, later(wait->mark, lock->since));
    } else if (wait->flags == LB_READ && load_acquire(lock->spared_writer_at) > wait->start) {
      describe_task(&lock->holder, lock->spared_writer);
    } else if (wait->flags == LB_READ && wait->owner.evidence == LB_BY_OWNER) {
      lock->holder = wait->owner;
    }
    set_rest(history, 0);
  }
  let_go(lock);
  return 0;
}

// Whether this step of a sleeping wait can leave the history alone. Once the wait is long, so are
// those ahead of it in the queue, and any release since then would have ended the rest.
static __always_inline bool is_spared(int history, const struct lb_wait* wait, __u64 now) {
  if (!rests_until(history)) return false;
  if (is_short(wait, now)) return true;
  end_rest(history, wait, wait->start + SHORT_WAIT, now);
  return false;
}

// A release proves a hold to a waiting reader only if the writer was known to have the lock.
// Holding the rwsem keeps two writers from doing this at once.
static __always_inline void note_spared_writer(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  if (!lock) return;
  lock->spared_writer = wait->self.task;
  store_release(lock->spared_writer_at, now);
}

// The same as is_spared() for the end of a wait, which is also when a rest runs out. A mutex's
// winner is never spared while another task spins behind it, since that one has no other evidence.
static __always_inline bool is_end_spared(int history, const struct lb_wait* wait, __u64 now) {
  __u64 until = rests_until(history);
  if (!until) return false;
  bool is_mutex = wait->flags == LB_MUTEX;
  if (is_short(wait, now) && now < until && !(is_mutex && has_spinner(wait->lock))) {
    if (wait->flags == LB_WRITE && may_have_sleepers(wait->lock, LB_WRITE))
      note_spared_writer(history, wait, now);
    return true;
  }
  __u64 quiet_from = earlier(wait->start + SHORT_WAIT, now - 2);
  end_rest(history, wait, is_mutex && !wait->woken ? wait->mark - 1 : quiet_from, now);
  return false;
}

// In place of evidence, a spared wait notes whom the lock names. That task is only a suspect, and
// may be the last of several readers.
static __always_inline void glance_at_owner(struct lb_wait* wait) {
  read_owner(&wait->owner, wait);
  if (wait->owner.cgroup) return;
  wait->owner.evidence = LB_NO_EVIDENCE;
  __u64 reader = owner_word(wait->lock, wait->flags) & ~OWNER_FLAGS;
  if (wait->reason == LB_READERS && reader && reader != wait->self.task)
    describe_task(&wait->owner, reader);
}
