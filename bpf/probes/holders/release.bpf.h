// Evidence from the wake-up that a release sends.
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

// Whether the waker's stack shows it releasing a lock of this kind. For a percpu-rwsem, a deeper
// frame can show that it never held the lock, as when it thaws a file system.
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

// The percpu-rwsem whose writer waits for readers with no tracepoint, as it does from 6.12.
struct {
  __u64 lock;
  __u32 writer;
} draining LB_CACHE_LINE;

// A release proves when the hold began only if any earlier one would have woken this waiter too.
// A writer that steals an rwsem from a reader at the head of the queue leaves that asleep.
static __always_inline bool proves_its_start(const struct lb_lock* lock, const struct lb_wait* wait,
                                             const struct lb_actor* waker, __u64 now) {
  if (!kind_has(wait->flags, LB_HAS_OWNER_WORD))
    return !lock->draining || draining.lock == wait->lock;
  if (awaits_next(lock)) return false;
  if (!knows_holder(lock)) return !kind_has(wait->flags, LB_SHARES);
  if (!kind_has(wait->flags, LB_SHARES)) return is_same_task(waker, &lock->holder);
  // Thefts among one workload's tasks do not change who is to blame.
  return is_same_workload(waker, &lock->holder) && !may_have_stolen_it_back(lock, wait, now);
}

// Decides whether a wake-up is a release, and if so records the hold that it ends. The waker has a
// stack only if the budget allowed one.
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
  // The first in the queue has waited longest, so nobody needs what came before its wait.
  bool outdated = later(lock->newest, lock->explained) <= wait->start;
  if (released && outdated && !kind_has(wait->flags, LB_BY_PRIORITY)) lock->span_count = 0;
  if (proves_its_start(lock, wait, waker, now)) {
    struct lb_actor unproved = {.reason = LB_SAMPLED};
    released ? add_span(lock, waker, from, now, wait->start)
             : add_reason(lock, &unproved, from, now, wait->start);
  }
  // The recorded holder still has the lock. Either it won just after the waker's release, or it is
  // the waker itself, which is only sending a signal.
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

// The running task wakes `wait`, which has slept since `asleep_since`.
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
  // An arriving waiter that finds the lock free also wakes the first in line.
  if (released || (!awaits_next(lock) && !sole_owner(wait->lock, wait->flags))) {
    expect_next(lock, wait, now);
    lock->next_switches = switches_at(wait->self.task) + 1;
  }
  let_go(lock);
}

// Checks whether a percpu-rwsem's writer is itself waiting for readers to leave. If so, those
// readers are the cause of the waits behind it, and the writer's wake-up will show one of them.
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

// The running task wakes that writer. A reader that does so as it leaves has held the lock since
// before anyone was kept out, and the writer's own hold begins no earlier than this.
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
