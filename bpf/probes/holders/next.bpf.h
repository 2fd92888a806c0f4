// Follows the first waiter in a lock's queue, from its wake-up until it has the lock or sleeps
// again. While it is awake, a release wakes nobody and so cannot be seen. The waiters behind it are
// then held up by its lack of a CPU as much as by any holder.
#pragma once

#include "bpf/probes/holders/lock_words.bpf.h"
#include "bpf/probes/holders/spans.bpf.h"

// Converts the scheduler's clock to ours. That one is behind by at most this gap plus a 1024th of
// the present time, which allows for the two drifting apart. 0 means that the gap is not known yet.
__s64 clock_gap LB_CACHE_LINE;

static __always_inline __s64 gap_shown_by_current(__u64 now) {
  return (__s64)(now - now / 1024 - last_arrival_of(bpf_get_current_task()));
}

// A task that has only just got its CPU shows a narrow gap. All CPUs read the value, so it is
// written only when that is clearly better.
static __always_inline void measure_clock_gap(__u64 now) {
  __s64 known = SHARED(clock_gap), shown = gap_shown_by_current(now);
  if (!known || shown < known - (__s64)(2 * US)) SHARED(clock_gap) = shown;
}

// When a task that has run since `woken` got its CPU, erring late. The scheduler's own count of
// the delay leaves out the time that an idle CPU takes to wake.
VERIFIED_ONCE __u64 got_cpu_at(__u64 task, __u64 woken, __u64 now) {
  __u64 arrival = last_arrival_of(task);
  __s64 gap = SHARED(clock_gap), shown = gap_shown_by_current(now);
  if (!gap || shown < gap) gap = shown;
  return arrival ? earlier(now, later(woken, arrival + gap + now / 1024)) : now;
}

static __always_inline bool awaits_next(const struct lb_lock* lock) {
  return lock->next.cgroup != 0;
}

static __always_inline void expect_next(struct lb_lock* lock, const struct lb_wait* wait,
                                        __u64 now) {
  if (!kind_has(wait->flags, LB_HAS_OWNER_WORD)) return;
  lock->next = wait->self;
  lock->next.reason = LB_QUEUE;
  lock->next.ticket = 0;
  lock->next_woken = now;
  lock->next_switches = 0;
  lock->next_is_writer = wait->flags == LB_WRITE;
}

// Records that the next in line ran at `when`. An rwsem may have changed hands unseen until then. A
// mutex has not, since each of its winners passes a tracepoint.
VERIFIED_ONCE int next_has_run(struct lb_lock* lock, __u64 when, bool others_wait) {
  if (!lock) return 0;
  if (others_wait) add_reason(lock, &lock->next, lock->next_woken, when, 0);
  lock->next.cgroup = 0;
  lock->visible_from = when;
  if (is_rwsem(lock->flags) && lock->since < when) change_hands(lock, when);
  return 0;
}

// Notices that the next in line is asleep again. An rwsem's writer that wakes and finds the lock
// taken goes back to sleep without passing a tracepoint. Its state alone does not show that, since
// the state is still the old sleep's for a moment after the wake-up's tracepoint.
static __always_inline void catch_up_with_next(struct lb_lock* lock, __u64 now) {
  if (awaits_next(lock) && can_be_woken(lock->next.task) &&
      switches_at(lock->next.task) >= lock->next_switches) {
    next_has_run(lock, got_cpu_at(lock->next.task, lock->next_woken, now), true);
  }
}

// Called by a waiter that is running again, and so is no longer awaited.
static __always_inline void stop_awaiting(struct lb_lock* lock, const struct lb_wait* wait,
                                          __u64 now) {
  if (awaits_next(lock) && lock->next.tid == wait->self.tid) {
    next_has_run(lock, now, may_have_sleepers(wait->lock, wait->flags));
    lock->next_is_writer = false;
  }
}

// Any change of hands after this time would have been seen. So a task that has the lock now, or is
// releasing it, has had it since then.
static __always_inline __u64 unbroken_since(const struct lb_lock* lock,
                                            const struct lb_wait* wait) {
  return later(later(lock->since, lock->visible_from), wait->start);
}
