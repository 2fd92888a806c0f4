// The "governor" limits the cost of recording who holds a lock. That record is the lock's history,
// and every CPU that waits for the lock writes it. Moving that memory between CPUs is slow, and
// happens with the lock held. So recording is paused for 8 ms on a very busy lock, which is called
// a "rest". A wait that a rest "spares" is still timed and counted, but does not write the history.
// Each lock and each CPU has a budget of waits that it may record, which refills with time. There
// are two kinds of rest.
//
// A light rest is for a mutex or rwsem whose short waits have used up a CPU's budget, or half of
// the lock's own budget. It spares only short waits, which are those under 100 us. A long wait ends
// the rest, so long holds are still blamed.
//
// A full rest is for a lock of any kind that has used up all of its own budget, as a hot spinlock
// or a lock with a long queue does. It spares every wait until its time is up. That limits how many
// waits a second write one lock's history, however many CPUs want the lock.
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

// Takes `price` from a budget. Gives the savings that are left, or 0 if there was not enough. The
// budget is a token bucket that is measured in nanoseconds: `*budget` is a timestamp, and the
// savings are the time since then, up to EVIDENCE_SAVINGS.
static __always_inline __u64 spend_on_evidence(__u64* budget, __u64 price, __u64 now) {
  __u64 spent_until = later(*budget, excess(now, EVIDENCE_SAVINGS)) + price;
  if (spent_until < now) *budget = spent_until;
  return excess(now, spent_until);
}

VERIFIED_ONCE int start_rest(int history, __u64 address, bool is_full, __u64 now) {
  struct lb_lock* lock = claim_history(history, address, 0);
  if (!lock) return 0;
  // A light rest pauses the recording of holders for short waits only. It is not started while the
  // first waiter in the queue has been woken and has no CPU yet, since that delay may turn out to
  // be long, and should then be recorded.
  if (is_full || !awaits_next(lock)) {
    lock->next.cgroup = 0;
    change_hands(lock, now);
    set_rest(history, ((now + REST) & ~1ULL) | is_full);
  }
  let_go(lock);
  return 0;
}

// Takes the cost of recording one wait's holders from the budgets, and pauses recording (starts a
// "rest") if they run low. If the lock's budget is spent, the pause is for all of its waits (a full
// rest). If this was a short wait on a mutex or rwsem, and the lock's budget is half spent or this
// CPU's is spent, the pause is for short waits only (a light rest).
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

// Ends a pause in recording this lock's holders (a "rest"). What the history says of the holder and
// of the first waiter is out of date by then, so both are reset. The caller guarantees that the
// lock has not changed hands unrecorded since `quiet_from`, except while the task of `wait` was
// itself awake.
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

// Whether this step of a wait, such as its wake-up, should skip writing the lock's history because
// recording is paused (a "rest"). A full rest skips every step until its time is up, and a light
// rest skips only the steps of short waits. A step that is not skipped ends the rest.
//
// end_rest() needs a time since which no release has gone unrecorded. For a light rest, that is
// when this wait reached SHORT_WAIT: the waiters ahead of it had waited as long by then, so a later
// release that woke one of them would already have ended the rest. For a full rest it is when the
// rest's time was up, since any later release would have ended it.
static __always_inline bool is_spared(int history, const struct lb_wait* wait, __u64 now) {
  __u64 until = rests_until(history);
  if (!until) return false;
  if (is_full_rest(until) ? now < until : is_short(wait, now)) return true;
  end_rest(history, wait, is_full_rest(until) ? until - 2 : wait->start + SHORT_WAIT, now);
  return false;
}

// Remembers which writer got an rwsem while the recording of holders was paused, so that end_rest()
// can record it as the holder. Waiting readers need that: their waits are blamed on a writer that
// unlocks only if it was the recorded holder. claim_history() is not needed here, since the caller
// holds the rwsem for writing, and so no other task can be running this for the same lock.
static __always_inline void note_spared_writer(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  if (!lock) return;
  lock->spared_writer = wait->self.task;
  store_release(lock->spared_writer_at, now);
}

// Whether the end of a wait should skip writing the lock's history because recording is paused (a
// "rest"). This differs from is_spared() in two ways, both for a light rest, the kind that skips
// only short waits. Such a rest also ends here if its time is up. And it ends if a task gets a
// mutex while another task is spinning for it, since the spinner can learn whom it waited for only
// from the record that this task makes.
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

// Used for a wait that begins while the recording of the lock's holders is paused. It only copies
// the task that the lock's owner field names into wait->owner. That task is reported as a suspect
// and not as a proved holder, and may be just the last of several readers.
static __always_inline void glance_at_owner(struct lb_wait* wait) {
  read_owner(&wait->owner, wait);
  if (wait->owner.cgroup) return;
  wait->owner.evidence = LB_NO_EVIDENCE;
  __u64 reader = owner_word(wait->lock, wait->flags) & ~OWNER_FLAGS;
  if (wait->reason == LB_READERS && reader && reader != wait->self.task)
    describe_task(&wait->owner, reader);
}
