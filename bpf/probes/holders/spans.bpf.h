// Adds spans to a lock's history. A span (struct lb_span) says who held the lock during one
// interval. Other probes read spans without any locking, so while a span is being replaced its `to`
// is set to 0, which makes them skip it.
#pragma once

#include "bpf/probes/holders/history.bpf.h"

#define SPAN_WORTH_A_PLACE (1 * MS)

// Tries to merge a hold of the lock, from `from` to `to`, into an existing record (`span`) of the
// same workload, and gives whether it did. It merges in two cases. One is that the span has a
// single hold, and the new one is its continuation. The other is that the new hold and the span's
// holds are all under 1 ms, and all lie within the wait that began at `waited_from`.
VERIFIED_ONCE int try_extend(struct lb_span* span, const struct lb_actor* holder, __u64 from,
                             __u64 to, __u64 waited_from) {
  if (!span || !holder || !is_same_workload(&span->holder, holder)) return false;
  if (span->holder.others != holder->others) return false;
  bool same_hold = span->to == from && span->holder.tid == holder->tid;
  bool all_short = to - from < SPAN_WORTH_A_PLACE && span->longest < SPAN_WORTH_A_PLACE;
  bool same_wait = span->from >= waited_from && from >= span->to && all_short;
  if (!(same_hold && span->holds == 1) && !same_wait) return false;
  if (holder->ticket || (!span->holder.ticket && to - from > span->held)) span->holder = *holder;
  span->holds += !same_hold;
  span->longest = earlier(later(span->longest, to - (span->holds == 1 ? span->from : from)),
                          SPAN_WORTH_A_PLACE);
  SHARED(span->to) = to;
  store_release(span->held, span->held + (to - from));
  return true;
}

// Chooses which entry (span) of a full history to overwrite. It is the one whose held time is the
// smallest fraction of the time from its start until now. A span with a proved holder counts four
// times as much as one without.
VERIFIED_ONCE int least_useful_span(const struct lb_lock* lock, __u64 now) {
  if (!lock) return 0;
  __u64 least = ~0ULL;
#pragma unroll
  for (__u32 i = 0; i < LB_SPANS; i++) {
    const struct lb_span* span = &lock->spans[i];
    __u64 worth = span->held << (16 - 2 * (span->holder.reason != 0));
    least = earlier(least, worth / (now - span->from) * LB_SPANS + i);
  }
  return (int)(least % LB_SPANS);
}

VERIFIED_ONCE int place_span(struct lb_lock* lock, const struct lb_actor* holder, __u64 from,
                             __u64 to, __u64 waited_from) {
  if (!lock || !holder) return 0;
  __u32 count = lock->span_count;
  for (__u32 i = 0; i < LB_SPANS && i < count; i++) {
    if (try_extend(&lock->spans[i], holder, from, to, waited_from)) return 0;
  }
  __u32 place = count < LB_SPANS ? count
                                 : (__u32)least_useful_span(
                                       lock, later(to, later(lock->newest, lock->explained)));
  struct lb_span* span = &lock->spans[bounded(place, LB_SPANS)];
  SHARED(span->to) = 0;
  order_stores();
  span->from = from;
  span->held = to - from;
  span->holder = *holder;
  span->holds = 1;
  span->longest = earlier(to - from, SPAN_WORTH_A_PLACE);
  store_release(span->to, to);
  store_release(lock->span_count, count + (count < LB_SPANS));
  return 0;
}

// Gives the earliest time, at or after `from`, at which a newly recorded hold may start. It must
// not overlap a hold that is recorded already, or reach back past an unrecorded change of holder.
static __always_inline __u64 first_unproved(const struct lb_lock* lock, __u64 from) {
  return later(from, later(lock->newest, lock->missed));
}

VERIFIED_ONCE int add_span(struct lb_lock* lock, const struct lb_actor* holder, __u64 from,
                           __u64 to, __u64 waited_from) {
  if (!lock || !holder) return 0;
  from = first_unproved(lock, from);
  if (!holder->cgroup || to <= from) return 0;
  lock->newest = to;
  return place_span(lock, holder, from, to, waited_from);
}

// Adds an entry (span) to the lock's history for time that has no proved holder. `why` gives the
// lb_reason, and may name a suspect. The span can overlap spans that do have a holder, and those
// take priority when a wait's time is divided among holders.
VERIFIED_ONCE int add_reason(struct lb_lock* lock, const struct lb_actor* why, __u64 from, __u64 to,
                             __u64 waited_from) {
  if (!lock || !why) return 0;
  from = later(from, lock->explained);
  if (to <= from) return 0;
  lock->explained = to;
  return place_span(lock, why, from, to, waited_from);
}
