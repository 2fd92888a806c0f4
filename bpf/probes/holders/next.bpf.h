// Follows the "next in line": the first waiter in a lock's queue, from its wake-up until it has the
// lock or sleeps again. While that task is awake, a release wakes nobody and so cannot be seen. If
// it has to wait for a CPU, it holds up the waiters behind it just as a holder would.
#pragma once

#include "bpf/probes/holders/lock_words.bpf.h"
#include "bpf/probes/holders/spans.bpf.h"

// Converts times from the scheduler's clock to that of bpf_ktime_get_ns(). At the time `now`, the
// scheduler's clock is behind by at most clock_gap + now / 1024, where the second term allows for
// the clocks drifting apart. 0 means that the gap is not known yet.
__s64 clock_gap LB_CACHE_LINE;

static __always_inline __s64 gap_shown_by_current(__u64 now) {
  return (__s64)(now - now / 1024 - last_arrival_of(bpf_get_current_task()));
}

// Refines clock_gap, the bound on how far the scheduler's clock is behind bpf_ktime_get_ns(). The
// scheduler noted when the running task got its CPU, and its clock is at least that far on, so the
// time from that note until `now` is such a bound. The smallest bound is kept. All CPUs read
// clock_gap, so it is written only for a gain of more than 2 us.
static __always_inline void measure_clock_gap(__u64 now) {
  __s64 known = SHARED(clock_gap), shown = gap_shown_by_current(now);
  if (!known || shown < known - (__s64)(2 * US)) SHARED(clock_gap) = shown;
}

// Estimates when a task got a CPU after its wake-up at `woken`. The task must have run since then.
// The estimate may be too late, but not too early. The scheduler's `run_delay` is not used, because
// it leaves out the time that an idle CPU takes to wake.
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

// Records that the woken first waiter (lock->next) got a CPU at `when`. While it was awake,
// releases woke nobody and so were not seen. An rwsem may therefore have changed hands, and its
// recorded holder is forgotten. A mutex keeps its recorded holder, since each waiter that gets a
// mutex fires a tracepoint.
VERIFIED_ONCE int next_has_run(struct lb_lock* lock, __u64 when, bool others_wait) {
  if (!lock) return 0;
  if (others_wait) add_reason(lock, &lock->next, lock->next_woken, when, 0);
  lock->next.cgroup = 0;
  lock->visible_from = when;
  if (is_rwsem(lock->flags) && lock->since < when) change_hands(lock, when);
  return 0;
}

// Checks whether the woken first waiter (lock->next) has run and gone back to sleep, and records it
// if so. An rwsem's writer does that without passing a tracepoint, if it wakes and finds the lock
// taken. A sleeping state is not proof enough, since a task keeps its old state for a moment after
// sched_waking. So the task's count of context switches must have grown too.
static __always_inline void catch_up_with_next(struct lb_lock* lock, __u64 now) {
  if (awaits_next(lock) && can_be_woken(lock->next.task) &&
      switches_at(lock->next.task) >= lock->next_switches) {
    next_has_run(lock, got_cpu_at(lock->next.task, lock->next_woken, now), true);
  }
}

// Called by a waiter that is running again after a wake-up. If the lock's history still lists it as
// woken and waiting for a CPU (lock->next), this records that it has run.
static __always_inline void stop_awaiting(struct lb_lock* lock, const struct lb_wait* wait,
                                          __u64 now) {
  if (awaits_next(lock) && lock->next.tid == wait->self.tid) {
    next_has_run(lock, now, may_have_sleepers(wait->lock, wait->flags));
    lock->next_is_writer = false;
  }
}

// Gives a time after which any change of hands would have been seen. A task that has the lock now,
// or is releasing it, has therefore held it at least since that time.
static __always_inline __u64 unbroken_since(const struct lb_lock* lock,
                                            const struct lb_wait* wait) {
  return later(later(lock->since, lock->visible_from), wait->start);
}
