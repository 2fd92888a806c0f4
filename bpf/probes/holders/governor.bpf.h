// Puts a ceiling on the cost of evidence. A lock that rests still has its waits timed and counted,
// but they do not write its history, which is the memory that all its CPUs would pass around while
// they hold the lock. There are two kinds of rest.
//
// A light rest is for a mutex or rwsem whose short waits have used up a CPU's budget, or half of
// the lock's own. It spares only short waits, and a long wait ends it, so long holds lose no blame.
//
// A full rest is for a lock of any kind that has used up all of its own budget, as a hot spinlock
// or one with a long queue does. It spares every wait until it runs out. So one lock has evidence
// for only so many waits a second, however many CPUs want it.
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

static __always_inline bool is_full_rest(__u64 until) {
  return until % 2;
}

static __always_inline bool is_resting_fully(int history, __u64 now) {
  __u64 until = rests_until(history);
  return is_full_rest(until) && now < until;
}

// Takes the price from a budget, and gives the savings that are left, or 0 if it cannot pay.
static __always_inline __u64 spend_on_evidence(__u64* budget, __u64 price, __u64 now) {
  __u64 spent_until = later(*budget, excess(now, EVIDENCE_SAVINGS)) + price;
  if (spent_until < now) *budget = spent_until;
  return excess(now, spent_until);
}

VERIFIED_ONCE int start_rest(int history, __u64 address, bool is_full, __u64 now) {
  struct lb_lock* lock = claim_history(history, address, 0);
  if (!lock) return 0;
  // A waiter that has been woken and has not run may be in for a long wait.
  if (is_full || !awaits_next(lock)) {
    lock->next.cgroup = 0;
    change_hands(lock, now);
    set_rest(history, ((now + REST) & ~1ULL) | is_full);
  }
  let_go(lock);
  return 0;
}

// Called when a wait has had its evidence. If that cannot be paid for, the lock starts to rest.
VERIFIED_ONCE int pay_for_evidence(struct lb_account* account, int history,
                                   const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  if (!account || !wait || !lock) return 0;
  __u64 left = spend_on_evidence(&lock->evidence_budget, config.lock_evidence_price, now);
  if (!left) return start_rest(history, wait->lock, true, now);
  if (!is_short(wait, now) || (wait->flags != LB_MUTEX && !is_rwsem(wait->flags))) return 0;
  bool is_paid = left >= EVIDENCE_SAVINGS / 2 &&
                 spend_on_evidence(&account->evidence_budget, config.evidence_price, now);
  return is_paid ? 0 : start_rest(history, wait->lock, false, now);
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

// Whether this step of a wait can leave the history alone. A rest that does not spare it ends here.
// In a light rest, once a wait is long, so are those ahead of it in the queue, and any release
// since then would have ended the rest. In a full rest, any release since it ran out would have.
static __always_inline bool is_spared(int history, const struct lb_wait* wait, __u64 now) {
  __u64 until = rests_until(history);
  if (!until) return false;
  if (is_full_rest(until) ? now < until : is_short(wait, now)) return true;
  end_rest(history, wait, is_full_rest(until) ? until - 2 : wait->start + SHORT_WAIT, now);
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

// The same as is_spared() for the end of a wait, which is also when a light rest runs out. That
// does not spare a mutex's winner while another task spins behind it, which has no other evidence.
static __always_inline bool is_end_spared(int history, const struct lb_wait* wait, __u64 now) {
  __u64 until = rests_until(history);
  if (!until) return false;
  bool is_mutex = wait->flags == LB_MUTEX, is_full = is_full_rest(until);
  if (now < until && (is_full || (is_short(wait, now) && !(is_mutex && has_spinner(wait->lock))))) {
    if (wait->flags == LB_WRITE && may_have_sleepers(wait->lock, LB_WRITE))
      note_spared_writer(history, wait, now);
    return true;
  }
  __u64 quiet_from = earlier(wait->start + SHORT_WAIT, now - 2);
  if (is_mutex && !wait->woken) quiet_from = wait->mark - 1;
  end_rest(history, wait, is_full ? until - 2 : quiet_from, now);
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
