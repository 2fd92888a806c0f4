// Turns what the probes see into spans: the owner word, a release, a handover.
// docs/holders.md says what each proves, and which races are tolerated.
#pragma once

#include "history.bpf.h"
#include "tasks.bpf.h"

static __always_inline bool knows_holder(const struct lb_lock* lock) {
  return lock->holder.cgroup && lock->since > lock->missed;
}

// Checks the recorded holder against the owner word. With `confirm`, a match becomes a span.
VERIFIED_ONCE int observe_owner(int history, const struct lb_wait* wait, __u64 now, bool confirm) {
  if (!wait) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  struct lb_actor owner = {};
  read_owner(&owner, wait);
  bool recorded = knows_holder(lock) && is_same_task(&owner, &lock->holder);
  if (!recorded && (owner.cgroup || lock->holder.cgroup)) {
    recorded = !wait->woken && is_same_task(&owner, &wait->owner) &&
               later(lock->since, lock->missed) <= wait->mark;
    lock->since = recorded ? wait->mark : now;
    lock->holder = owner;
  }
  if (recorded && confirm) {
    owner.ticket = lock->holder.ticket;
    add_span(lock, &owner, lock->since, now, wait->start);
  }
  let_go(lock);
  return 0;
}

// For a mutex's waiter that is about to spin. A spinner ahead may win before it can see this one.
static __always_inline void remember_owner(struct lb_wait* wait) {
  wait->behind_spinner = has_spinner(wait->lock);
  barrier();
  read_owner(&wait->owner, wait);
}

// A winner that spun was ready for the lock all along, so whoever had it last kept it until now.
VERIFIED_ONCE int close_hold_before(struct lb_lock* lock, const struct lb_wait* wait, __u64 now) {
  if (!lock || !wait || wait->woken) return 0;
  bool changed_hands = later(lock->since, lock->missed) > wait->mark;
  if (is_spinning_lock(wait->flags)) {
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

static __always_inline bool has_one_holder(__u32 flags) {
  // Anyone may release a semaphore, and an rwlock-rt's writer holds an rt-mutex instead.
  return flags && !(flags & LB_READ) && flags != (LB_RT | LB_WRITE);
}

static __always_inline void record_win(int history, const struct lb_wait* wait, __u64 now) {
  struct lb_lock* lock = claim_history(history, wait->lock, now);
  if (!lock) return;
  if (is_spinning_lock(wait->flags) || wait->flags == LB_MUTEX) close_hold_before(lock, wait, now);
  change_hands(lock, now);
  if (has_one_holder(wait->flags)) {
    lock->holder = wait->self;
    lock->holder.evidence = LB_BY_HANDOVER;
  }
  let_go(lock);
}

// Most waits in a storm are like this: one spin, during which nothing happened to the lock.
static __always_inline bool saw_no_change(const struct lb_lock* lock, const struct lb_wait* wait) {
  return !wait->woken && wait->mark == wait->start && !wait->behind_spinner &&
         lock->since <= wait->start && lock->missed <= wait->start && lock->newest <= wait->start;
}

// A win by a waiter that was not timed proves nothing about the past, but it ends the last hold.
VERIFIED_ONCE int record_untimed_win(int history, __u64 address, __u32 context) {
  __u64 now = bpf_ktime_get_ns();
  expire_history(history, now);
  struct lb_lock* lock = claim_history(history, address, now);
  if (!lock) return 0;
  change_hands(lock, now);
  if (lock->flags == LB_SPIN || lock->flags == LB_MUTEX) {
    describe_current(&lock->holder, bpf_get_current_task_btf(), context);
    lock->holder.evidence = LB_BY_HANDOVER;
  }
  let_go(lock);
  return 0;
}

// The winner's stack, taken for its own wait, is also the stack of the hold that follows.
VERIFIED_ONCE int lend_stack(int history, const struct lb_wait* wait) {
  if (!wait) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  if (is_same_task(&lock->holder, &wait->self)) lock->holder.ticket = wait->self.ticket;
  let_go(lock);
  return 0;
}

enum { UNLOCKS = 1, REFUTES = 2 };

VERIFIED_ONCE int meaning_of_frame(__u64 frame) {
  for (__u32 i = 0; i < LB_CODE_RANGES; i++) {
    struct lb_code_range* code = &layout.unlock_code[i];
    if (frame - code->start < code->size) return code->refutes ? REFUTES : UNLOCKS;
  }
  return 0;
}

VERIFIED_ONCE int shows_unlock(__u32 ticket) {
  struct lb_stack* stack = stack_of(ticket);
  if (!stack) return false;
  int meanings = 0;
  for (__u32 i = 0; i < LB_UNLOCK_DEPTH; i++) meanings |= meaning_of_frame(stack->frames[i]);
  return meanings == UNLOCKS;
}

static __always_inline bool is_waking_readers(const struct lb_lock* lock, __u32 tid) {
  return lock->holder.evidence == LB_BY_RELEASE && lock->holder.tid == tid;
}

// The running task wakes `wait`, which has slept since `asleep_since`. Any release in that time
// would have woken it, so a waker that is releasing the lock has held it throughout.
static __always_inline void record_wake(void* tracepoint, struct lb_cpu* cpu,
                                        struct task_struct* current, const struct lb_wait* wait,
                                        __u64 asleep_since, __u64 now) {
  int history = find_history(wait->lock, false);
  struct lb_lock* lock = claim_history(history, wait->lock, now);
  if (!lock) return;
  struct lb_actor waker = {};
  describe_current(&waker, current, LB_IN_TASK);
  if (!(wait->flags & LB_READ) || !is_waking_readers(lock, waker.tid)) {
    bool recorded = knows_holder(lock) && is_same_task(&waker, &lock->holder);
    // While a mutex has sleepers every change of hands is seen, awake or not.
    __u64 from =
        recorded && wait->flags == LB_MUTEX ? lock->since : later(lock->since, asleep_since);
    bool matters = excess(now, from) >= LONG_ENOUGH_FOR_A_STACK;
    if (afford_stack(cpu, now, matters ? STACK_PRICE : SHORT_HOLD_STACK_PRICE)) {
      waker.ticket = take_stack(tracepoint);
    }
    bool released = recorded || (waker.ticket && shows_unlock(waker.ticket));
    waker.evidence = LB_BY_RELEASE;
    // The first in the queue has waited longest, so nobody needs what came before its wait.
    if (released && lock->newest <= wait->start && !(wait->flags & LB_RT)) lock->span_count = 0;
    if (released) add_span(lock, &waker, from, now, wait->start);
    // Without a stack it may have been a release, so what follows must not reach back past it.
    if (released || !waker.ticket) change_hands(lock, now);
    if (released && (wait->flags & LB_READ)) {
      lock->holder = (struct lb_actor){.tid = waker.tid, .evidence = LB_BY_RELEASE};
    }
  }
  let_go(lock);
}
