// The governor limits the cost of recording who holds a lock (the "evidence"). Every CPU that waits
// for a lock writes the lock's history, and moving that memory between CPUs is slow and happens
// with the lock held. So a very busy lock is made to "rest" for 8 ms. A wait that the rest "spares"
// is still timed and counted, but does not write the history. There are two kinds of rest.
//
// A light rest is for a mutex or rwsem whose short waits have used up a CPU's budget, or half of
// the lock's own budget. It spares only short waits. A long wait ends the rest, so long holds are
// still blamed.
//
// A full rest is for a lock of any kind that has used up all of its own budget, as a hot spinlock
// or a lock with a long queue does. It spares every wait until its time is up. That limits how many
// waits a second gather evidence on one lock, however many CPUs want the lock.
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

// Takes `price` from a budget. Gives the savings that are left, or 0 if there was not enough. A
// budget is kept as a timestamp: the savings are the time since then, up to EVIDENCE_SAVINGS.
static __always_inline __u64 spend_on_evidence(__u64* budget, __u64 price, __u64 now) {
  __u64 spent_until = later(*budget, excess(now, EVIDENCE_SAVINGS)) + price;
  if (spent_until < now) *budget = spent_until;
  return excess(now, spent_until);
}

VERIFIED_ONCE int start_rest(int history, __u64 address, bool is_full, __u64 now) {
  struct lb_lock* lock = claim_history(history, address, 0);
  if (!lock) return 0;
  // A light rest does not start while the next in line is waiting for a CPU, since that wait may
  // turn out to be long.
  if (is_full || !awaits_next(lock)) {
    lock->next.cgroup = 0;
    change_hands(lock, now);
    set_rest(history, ((now + REST) & ~1ULL) | is_full);
  }
  let_go(lock);
  return 0;
}

// Charges the budgets for a wait whose evidence has just been recorded. If the lock's budget is
// spent, the lock starts a full rest. A short wait on a mutex or rwsem starts a light rest if the
// lock's budget is half spent, or if this CPU's budget is spent.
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

// Ends the lock's rest, and resets what the history says of the holder and the next in line. The
// caller guarantees that no change of hands went unrecorded after `quiet_from`, except while the
// task of `wait` was itself awake.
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

// Whether a rest spares this step of a wait, such as a wake-up, from writing the history. If the
// lock is resting but the step is not spared, the rest ends here.
//
// The history can then be trusted from some time in the past. For a light rest, that is when this
// wait became long: the waits ahead of it were long by then too, so any later release would have
// ended the rest. For a full rest, it is when the rest's time was up, for the same reason.
static __always_inline bool is_spared(int history, const struct lb_wait* wait, __u64 now) {
  __u64 until = rests_until(history);
  if (!until) return false;
  if (is_full_rest(until) ? now < until : is_short(wait, now)) return true;
  end_rest(history, wait, is_full_rest(until) ? until - 2 : wait->start + SHORT_WAIT, now);
  return false;
}

// Remembers which writer won an rwsem during a rest, so that end_rest() can restore the holder. A
// waiting reader needs that, since it blames a writer's release only if the writer was the known
// holder. The history need not be claimed: the caller holds the rwsem, which keeps other writers
// out.
static __always_inline void note_spared_writer(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  if (!lock) return;
  lock->spared_writer = wait->self.task;
  store_release(lock->spared_writer_at, now);
}

// Like is_spared(), but for the end of a wait. There are two differences. A light rest also ends
// here if its time is up. And a light rest does not spare a mutex's winner while another task is
// spinning for the mutex, because the record of this win is that task's only evidence.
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

// A wait that begins during a rest gathers no evidence, and only notes the task in the lock's owner
// word. That task is only a suspect, and may be just the last of several readers.
static __always_inline void glance_at_owner(struct lb_wait* wait) {
  read_owner(&wait->owner, wait);
  if (wait->owner.cgroup) return;
  wait->owner.evidence = LB_NO_EVIDENCE;
  __u64 reader = owner_word(wait->lock, wait->flags) & ~OWNER_FLAGS;
  if (wait->reason == LB_READERS && reader && reader != wait->self.task)
    describe_task(&wait->owner, reader);
}
