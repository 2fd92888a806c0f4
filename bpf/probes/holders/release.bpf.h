// Learns who held a lock from the wake-up at its release: the task that unlocks is the one that
// wakes the first waiter.
#pragma once

#include "bpf/probes/holders/owner.bpf.h"
#include "bpf/probes/ledger/stacks.bpf.h"

enum { UNLOCKS = 1, REFUTES = 2 };

VERIFIED_ONCE int meaning_of_frame(__u64 frame, __u32 family) {
  for (__u32 i = 0; i < LB_CODE_RANGES && layout.unlock_code[i].size; i++) {
    struct lb_code_range* code = &layout.unlock_code[i];
    if (frame - code->start >= code->size) continue;
    return !(code->families & family) ? 0 : code->refutes ? REFUTES : UNLOCKS;
  }
  return 0;
}

// Whether the stack with this ticket, which is that of a task that is waking a waiter, shows that
// task unlocking a lock of this kind. The unlock function must be among the innermost frames. For a
// percpu-rwsem the outer frames are checked too, since they can show that the task never held the
// lock. For example, a task that thaws a file system releases a lock that another task may have
// taken.
VERIFIED_ONCE int shows_unlock(__u32 ticket, __u32 flags) {
  struct lb_stack* stack = stack_of(ticket);
  if (!stack) return false;
  __u32 family = family_of(flags);
  int meanings = 0;
  for (__u32 i = 0; i < LB_UNLOCK_DEPTH; i++)
    meanings |= meaning_of_frame(stack->frames[i], family);
  if (meanings != UNLOCKS || family != LB_PERCPU) return meanings == UNLOCKS;
  for (__u32 i = LB_UNLOCK_DEPTH; i < LB_FRAMES && stack->frames[i]; i++) {
    if (meaning_of_frame(stack->frames[i], family) == REFUTES) return false;
  }
  return true;
}

static __always_inline void describe_waker(struct lb_actor* waker, void* tracepoint,
                                           struct lb_account* account, __u64 hold, __u64 now) {
  describe_current(waker, bpf_get_current_task_btf(), LB_IN_TASK);
  waker->evidence = LB_BY_RELEASE;
  if (afford_stack(account, now,
                   hold >= LONG_ENOUGH_FOR_A_STACK ? NEEDED_STACK : STACK_OF_A_SHORT_HOLD)) {
    waker->ticket = take_stack(tracepoint);
  }
}

// A percpu-rwsem whose writer is waiting for its readers to leave ("draining"), and that writer's
// thread id. From Linux 6.12 this wait has no tracepoint, so lb_wake, the probe on wake-ups,
// recognises the writer by its id. Only the latest such lock is remembered.
struct {
  __u64 lock;
  __u32 writer;
} draining LB_CACHE_LINE;

// Whether this release proves that the waker held the lock for all the time that the waiter slept.
// It does only if any earlier release would have woken this waiter too. That is not always so: if a
// writer steals an rwsem while a reader is first in line, the reader stays asleep.
static __always_inline bool proves_its_start(const struct lb_lock* lock, const struct lb_wait* wait,
                                             const struct lb_actor* waker, __u64 now) {
  if (!kind_has(wait->flags, LB_HAS_OWNER_WORD))
    return !lock->draining || draining.lock == wait->lock;
  if (awaits_next(lock)) return false;
  if (!knows_holder(lock)) return !kind_has(wait->flags, LB_SHARES);
  if (!kind_has(wait->flags, LB_SHARES)) return is_same_task(waker, &lock->holder);
  // If tasks of one workload steal the lock from each other, the same workload is still to blame.
  return is_same_workload(waker, &lock->holder) && !may_have_stolen_it_back(lock, wait, now);
}

// Decides whether `waker` woke this waiter by unlocking the lock, and if so records that it held
// the lock from `from` until now. It did if it is the recorded holder, or if its stack shows an
// unlock function. That stack is missing (`ticket` is 0) if the budget for stacks was spent.
VERIFIED_ONCE int weigh_release(struct lb_lock* lock, const struct lb_wait* wait,
                                struct lb_actor* waker, __u64 from, __u64 now) {
  if (!lock || !wait || !waker) return false;
  bool recorded = knows_holder(lock) && is_same_task(waker, &lock->holder);
  bool released = recorded || (waker->ticket && shows_unlock(waker->ticket, wait->flags));
  if (!released && waker->ticket) return false;
  if (recorded) waker->cgroup = lock->holder.cgroup;
  if (wait->flags == LB_READ && knows_holder(lock) && !is_same_workload(waker, &lock->holder)) {
    lock->thieves = recent_thieves(lock, now) | mark_of(waker);
    lock->last_theft = now;
  }
  // A release wakes the first in the queue, who has normally waited longest. If all the recorded
  // holds (the spans) ended before that wait began, they overlap no present wait, and are dropped.
  bool outdated = later(lock->newest, lock->explained) <= wait->start;
  if (released && outdated && !kind_has(wait->flags, LB_BY_PRIORITY)) lock->span_count = 0;
  if (proves_its_start(lock, wait, waker, now)) {
    struct lb_actor unproved = {.reason = LB_SAMPLED};
    released ? add_span(lock, waker, from, now, wait->start)
             : add_reason(lock, &unproved, from, now, wait->start);
  }
  // If the lock's owner field still names the recorded holder, the history is right as it is.
  // Either that task won the lock just after the waker's release, or it is the waker itself, which
  // is only sending a signal and has released nothing.
  if (knows_holder(lock) && sole_owner(wait->lock, wait->flags) == lock->holder.task)
    return !recorded;
  change_hands(lock, now);
  lock->draining = false;
  if (released && kind_has(wait->flags, LB_SHARES)) {
    lock->holder = (struct lb_actor){.tid = waker->tid, .evidence = LB_BY_RELEASE};
  }
  return true;
}

static __always_inline bool is_waking_readers(const struct lb_lock* lock,
                                              const struct lb_wait* wait) {
  return kind_has(wait->flags, LB_SHARES) && lock->holder.evidence == LB_BY_RELEASE &&
         lock->holder.tid == (__u32)bpf_get_current_task_btf()->pid;
}

// Updates the lock's history when the running task wakes the task of `wait`, which has slept since
// `asleep_since`.
static __always_inline void record_wake(void* tracepoint, struct lb_account* account, int history,
                                        const struct lb_wait* wait, __u64 asleep_since, __u64 now) {
  struct lb_lock* lock = claim_history(history, wait->lock, now);
  if (!lock) return;
  bool released = is_waking_readers(lock, wait);
  if (!released) {
    catch_up_with_next(lock, now);
    __u64 from = later(unbroken_since(lock, wait), asleep_since);
    struct lb_actor waker = {};
    describe_waker(&waker, tracepoint, account, excess(now, from), now);
    released = weigh_release(lock, wait, &waker, from, now);
  }
  // Record the woken task as the first waiter, which now needs a CPU (lock->next). That applies
  // after a release, and also if the lock has no owner: a new waiter that finds the lock free wakes
  // the first in the queue too.
  if (released || (!awaits_next(lock) && !sole_owner(wait->lock, wait->flags))) {
    expect_next(lock, wait, now);
    lock->next_switches = switches_at(wait->self.task) + 1;
  }
  let_go(lock);
}

// Checks whether a percpu-rwsem's writer is itself waiting for readers to leave. If so, those
// readers are the cause of the waits behind it, and the last of them to leave will wake the writer.
// The writer is noted in `draining`, so that this wake-up can be recognised and that reader blamed.
VERIFIED_ONCE int watch_draining(int history, __u64 address) {
  __u64 writer = draining_writer(address);
  struct lb_lock* lock = writer ? claim_history(history, address, 0) : 0;
  if (!lock) return 0;
  lock->draining = true;
  draining.lock = address;
  draining.writer = LOAD(struct task_struct, writer, pid);
  let_go(lock);
  return 0;
}

// Called when the running task wakes a percpu-rwsem's writer that was waiting for readers to leave
// (see `draining`). If the waker is a reader that is unlocking, it must have held the lock since
// before the writer began to keep new readers out. So it is recorded as the holder up to now, and
// the writer can be blamed only for later time.
static __always_inline void record_leaving_reader(void* tracepoint, struct lb_account* account) {
  __u64 address = draining.lock;
  if (!draining_writer(address)) {
    draining.writer = 0;
    return;
  }
  __u64 now = bpf_ktime_get_ns();
  struct lb_lock* lock = claim_history(find_history(address, false), address, now);
  if (!lock) return;
  struct lb_actor reader = {};
  describe_waker(&reader, tracepoint, account, excess(now, lock->since), now);
  if (reader.ticket && shows_unlock(reader.ticket, LB_PERCPU))
    add_span(lock, &reader, lock->since, now, 0);
  lock->visible_from = now;
  let_go(lock);
}
