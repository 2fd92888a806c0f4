// Divides a wait's time into shares, one for each workload that held the lock during the wait. Time
// with no proved holder goes to a share with an lb_reason instead, which says why there is none.
#pragma once

#include "bpf/probes/holders/history.bpf.h"
#include "bpf/probes/ledger/booking.bpf.h"

static __always_inline __u64 overlap(const struct lb_stretch* stretch, __u64 from, __u64 to) {
  return excess(earlier(stretch->to, to), later(stretch->from, from));
}

VERIFIED_ONCE __u64 starved_within(const struct lb_period* period, __u64 from, __u64 to) {
  return period ? overlap(&period->starved[0], from, to) + overlap(&period->starved[1], from, to)
                : 0;
}

// A lower bound on how long the holder in `span` kept the waiter of `period` waiting, counting from
// `from`. A span records the total time held between two moments, but not exactly when the holds
// were. So as much of that total as possible is assumed to lie outside the wait, or in the time
// when the waiter was waiting for a CPU.
VERIFIED_ONCE __u64 held_since(const struct lb_span* span, const struct lb_period* period,
                               __u64 from) {
  if (!span || !period) return 0;
  __u64 outside = excess(from, span->from) + excess(span->to, period->now);
  return excess(span->held, outside + starved_within(period, later(from, span->from), span->to));
}

// Credits the time in `more` to its holder, or to its reason for having no holder. The time is
// taken from blame->shares[0], which starts with the whole wait and keeps whatever is not credited
// to anyone. No more is moved than shares[0] has left.
VERIFIED_ONCE int add_share(struct lb_blame* blame, struct lb_share* more) {
  if (!blame || !more) return 0;
  struct lb_share* rest = &blame->shares[0];
  more->whole = earlier(more->whole, rest->whole);
  more->due = earlier(more->due, rest->due);
  if (!more->whole && !more->due) return 0;
  rest->whole -= more->whole;
  rest->due -= more->due;
  for (__u32 i = 1; i < LB_MOST_SHARES; i++) {
    struct lb_share* share = &blame->shares[i];
    if (i == blame->count) {
      blame->count++;
      *share = *more;
      break;
    }
    if (is_same_workload(&share->holder, &more->holder)) {
      if (more->whole > share->whole) share->holder = more->holder;
      share->whole += more->whole;
      share->due += more->due;
      add_holds(&share->holds, &more->holds);
      break;
    }
  }
  return 0;
}

// Fills `holds` with the count, total and maximum of the lock holds in `span` that delayed this
// waiter. Holds that were already counted for the waiter's cgroup are left out. If a span of
// several short holds lies only partly within the wait, the count is scaled down in proportion.
VERIFIED_ONCE int count_holds(struct lb_holds* holds, const struct lb_span* span,
                              const struct lb_period* period) {
  if (!holds || !span || !period) return 0;
  __u64 booked_until = later(period->told, period->charged > period->start ? period->charged : 0);
  holds->total = held_since(span, period, later(booked_until, period->start));
  if (!holds->total) return 0;
  holds->count = span->holds == 1 ? span->from >= booked_until
                                  : later(1, span->holds * holds->total / span->held);
  holds->max = span->holds == 1 ? span->held : earlier(span->longest, holds->total);
  return 0;
}

// Credits one span of the lock's history with the part of the wait that it covers. apportion() goes
// through the spans twice. With `reasons` false, only spans with a proved holder count. With
// `reasons` true, only the other spans count, and they get only the time that is left.
VERIFIED_ONCE int weigh_span(struct lb_blame* blame, struct lb_span* shared,
                             const struct lb_period* period, bool reasons) {
  if (!blame || !shared || !period || SHARED(shared->to) <= period->start) return 0;
  // Another CPU may be replacing the span, and a mix of the old and the new span would blame the
  // wrong holder. The writer clears `to` first and sets it last, and a new span has a new `from`.
  // So the copy is good if `to` is set before and after it, and `from` has not changed.
  __u64 from = load_acquire(shared->from);
  if (!load_acquire(shared->to)) return 0;
  struct lb_span span = *shared;
  order_loads();
  if (!load_acquire(shared->to) || SHARED(shared->from) != from) return 0;
  if ((span.holder.reason != 0) != reasons) return 0;
  struct lb_share share = {
      .whole = held_since(&span, period, period->start) / (span.holder.others + 1),
      .due = held_since(&span, period, period->charged) / (span.holder.others + 1),
      .holder = span.holder};
  if (span.holder.tid == period->tid && span.holder.task) {
    if (span.holder.reason != LB_QUEUE) return 0;
    share.holder = (struct lb_actor){.reason = LB_WAKEUP};
  }
  if (!reasons) count_holds(&share.holds, &span, period);
  return add_share(blame, &share);
}

// A wait's time can be split among several rows, but only one row's count of waits goes up. This
// sets blame->top to the share that goes to that row. It is the largest share with a proved holder,
// if that is at least as large as all the time without one. Otherwise it is the largest share
// without a proved holder.
VERIFIED_ONCE int find_top_share(struct lb_blame* blame) {
  if (!blame) return 0;
  __u64 unproved = 0, top_reason = 0, top_holder = 0;
#pragma unroll
  for (__u32 i = 0; i < LB_MOST_SHARES; i++) {
    if (i >= blame->count) break;
    // `rank` is the share's time, with its index in the low four bits. So the greatest rank gives
    // both the largest time and the index of its share.
    __u64 rank = blame->shares[i].whole * 16 + i, has_reason = blame->shares[i].holder.reason != 0;
    barrier_var(has_reason);
    unproved += rank / 16 * has_reason;
    top_reason = later(top_reason, rank * has_reason);
    top_holder = later(top_holder, rank * (1 - has_reason));
  }
  blame->top = (top_holder && top_holder / 16 >= unproved ? top_holder : top_reason) % 16;
  return 0;
}

static __always_inline void blame_nobody(struct lb_blame* blame, __u32 reason, __u64 whole,
                                         __u64 due) {
  blame->count = 1;
  blame->top = 0;
  blame->shares[0] = (struct lb_share){.whole = whole, .due = due, .holder.reason = reason};
}

// Blames the whole wait on `holder`. If `holder` is unknown (its cgroup is 0), the wait gets the
// reason LB_UNSEEN instead.
static __always_inline void blame_one(struct lb_blame* blame, const struct lb_actor* holder,
                                      __u64 whole, __u64 due) {
  blame_nobody(blame, LB_UNSEEN, whole, due);
  if (!holder->cgroup) return;
  blame->shares[0].holder = *holder;
  blame->shares[0].holds = (struct lb_holds){1, due, whole};
}

// Gives the time up to which this lock's holds are already counted in the waiting cgroup's rows, or
// 0 if that is not known. It then records that they are counted up to `now`.
VERIFIED_ONCE __u64 tell_holds(struct lb_lock* lock, __u64 cgroup, __u64 now) {
  if (!lock) return 0;
  __u64 oldest = ~0ULL;
#pragma unroll
  for (__u32 i = 0; i < LB_TOLD_CGROUPS; i++) {
    __u64 until = lock->told[i].until;
    if (lock->told[i].cgroup == cgroup) {
      lock->told[i].until = now;
      return until;
    }
    oldest = earlier(oldest, until * LB_TOLD_CGROUPS + i);
  }
  lock->told[bounded(oldest % LB_TOLD_CGROUPS, LB_TOLD_CGROUPS)] = (struct lb_told){cgroup, now};
  return 0;
}

VERIFIED_ONCE int give_reason(struct lb_blame* blame, __u32 reason, __u64 whole, __u64 due) {
  struct lb_share share = {.whole = whole, .due = due, .holder.reason = reason};
  return whole ? add_share(blame, &share) : 0;
}

VERIFIED_ONCE int apportion(struct lb_blame* blame, int history, struct lb_period* period) {
  if (!blame || !period) return 0;
  struct lb_lock* lock = history_numbered(history);
  if (!lock && period->reason != LB_NO_OWNER) period->reason = LB_EVICTED;
  blame_nobody(blame, period->reason, excess(period->now, period->start),
               excess(period->now, period->charged));
  if (period->starved[0].to || period->starved[1].to) {
    give_reason(blame, LB_WAKEUP, starved_within(period, period->start, period->now),
                starved_within(period, period->charged, period->now));
  }
  if (lock) {
    __u32 count = load_acquire(lock->span_count);
    if (lock->newest > period->start) {
      // LB_SAMPLED means that recording is paused for this busy lock (see governor.bpf.h), so the
      // lock's history must not be written. tell_holds() would write it. Such a wait therefore
      // treats every hold up to now as already counted.
      period->told = period->reason == LB_SAMPLED ? period->now
                                                  : tell_holds(lock, period->cgroup, period->now);
      for (__u32 i = 0; i < LB_SPANS && i < count; i++)
        weigh_span(blame, &lock->spans[i], period, false);
    }
    if (lock->explained > period->start) {
      for (__u32 i = 0; i < LB_SPANS && i < count; i++)
        weigh_span(blame, &lock->spans[i], period, true);
    }
    if (lock->born > period->start && period->reason != LB_NO_OWNER) {
      give_reason(blame, LB_EVICTED, lock->born - period->start,
                  excess(lock->born, period->charged));
    }
  }
  return blame->count > 1 ? find_top_share(blame) : 0;
}
