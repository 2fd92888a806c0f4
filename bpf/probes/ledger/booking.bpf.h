// Adds waits to rows. A row is the sum of the waits with one key: the waiter, what it waited for,
// and the holder. Each row also keeps one waiting task and one holding task as examples, for their
// names and stacks. The callers, in sources/, supply the key, the time and the tasks.
#pragma once

#include "bpf/probes/ledger/rows.bpf.h"
#include "bpf/probes/ledger/stacks.bpf.h"

TABLE(long_waits, struct lb_long_wait, LB_LONG_WAITS);

static __always_inline void count_wait(struct lb_row* row, __u64 duration) {
  if (!row->count++ || duration < row->min) row->min = duration;
  if (duration > row->max) row->max = duration;
  __u64 threshold = 10 * US;
  for (__u32 i = 0; i < 5 && duration > threshold; i++, threshold *= 10) row->over[i]++;
}

// Records when a wait was going on, so that the agent can count overlapping waits only once. Time
// is cut into ticks of about 1 ms ("instants"), and this sets the row's bit for each tick after
// `first`, up to `last`. Only the last LB_MOST_INSTANTS_MARKED ticks get bits, and any earlier part
// of the wait goes into the time range `unmarked`. One range is enough, because the agent empties a
// row so often that any two waits of that length in it overlap.
VERIFIED_ONCE int mark_instants(struct lb_row* row, __u64 first, __u64 last) {
  if (!row) return 0;
  __u64 left = earlier(last - first, LB_MOST_INSTANTS_MARKED), next = last + 1 - left;
  if (left < last - first) {
    __u64 from = first << LB_INSTANT_SHIFT;
    if (!row->unmarked.to || from < row->unmarked.from) row->unmarked.from = from;
    row->unmarked.to = (last - left) << LB_INSTANT_SHIFT;
  }
  for (__u32 i = 0; left && i <= LB_MOST_INSTANTS_MARKED / 64; i++) {
    __u64 count = earlier(left, 64 - next % 64);
    row->instants[bounded(next / 64 % LB_INSTANT_WORDS, LB_INSTANT_WORDS)] |=
        ~0ULL >> (64 - count) << next % 64;
    next += count;
    left -= count;
  }
  return 0;
}

static __always_inline void add_holds(struct lb_holds* sum, const struct lb_holds* more) {
  sum->count += more->count;
  sum->total += more->total;
  sum->max = later(sum->max, more->max);
}

// Whether a wait of `weight` ns is long enough to replace the one that a row keeps as its example.
// Replacing an example takes work, so a wait under 100 us must be over eight times as long as the
// example, and one under 1 ms over twice as long.
static __always_inline bool outweighs(__u64 weight, const struct lb_example* example) {
  if (weight < LONG_ENOUGH_FOR_A_STACK) return weight > 8 * example->weight;
  return weight > (weight >= 1 * MS ? 1 : 2) * example->weight;
}

// Whether `actor` should replace the task that a row keeps as its example. A task with a stack (a
// non-zero `ticket`) beats one without. Otherwise the lengths of their waits decide.
static __always_inline bool is_better(const struct lb_actor* actor, __u64 weight,
                                      const struct lb_example* example) {
  bool gains_stack = actor->ticket && !example->ticket;
  bool loses_stack = !actor->ticket && example->ticket;
  return gains_stack || (!loses_stack && outweighs(weight, example));
}

// A row keeps one waiting task and one holding task as examples. This replaces them with `waiter`
// and share->holder, each only if is_better() says so. Gives true if the waiter was replaced.
VERIFIED_ONCE int offer_examples(struct lb_row* row, const struct lb_actor* waiter,
                                 const struct lb_share* share) {
  if (!row || !waiter || !share) return false;
  if (share->holder.cgroup && is_better(&share->holder, share->whole, &row->holder)) {
    set_example(&row->holder, &share->holder, share->whole);
  }
  if (!is_better(waiter, share->whole, &row->waiter)) return false;
  set_example(&row->waiter, waiter, share->whole);
  return true;
}

VERIFIED_ONCE int wants_stack(struct lb_account* account, const struct lb_row* row, __u64 weight,
                              __u64 now) {
  if (!account || !row) return false;
  bool first = !row->waiter.ticket;
  if (!first && !outweighs(weight, &row->waiter)) return false;
  bool matters = first || weight >= LONG_ENOUGH_FOR_A_STACK;
  return (first && config.split_caller) ||
         afford_stack(account, now, matters ? NEEDED_STACK : STACK_OF_A_SHORT_WAIT);
}

// Adds one holder's share of a wait to the row whose key is lane->key with that holder filled in.
// The row's count of waits goes up too, unless `duration_if_counted` is 0. Gives the row's index in
// row_pool if this wait might replace the row's example waiter or holder, and otherwise -1.
VERIFIED_ONCE int add_time(struct lb_lane* lane, struct lb_row_table* table,
                           const struct lb_share* share, __u64 duration_if_counted, __u64 now) {
  if (!lane || !table || !share) return -1;
  set_holder(&lane->key, &share->holder);
  // Most keys are found in the first hash table entry that they map to, so that entry is tried
  // before a full search. An unused entry has the index 0, and row 0 is always empty, so it matches
  // no key.
  __u32 place = table->places[bounded(set_for(tag_of(&lane->key), LB_EXACT_ROWS), LB_ROWS)];
  struct lb_row* row = row_at(place);
  if (!row || !is_same_key(&row->key, &lane->key)) {
    place = find_row(lane, table, share->holder.reason ? 0 : share->due);
    row = place ? row_at(place) : 0;
  }
  if (!row) return -1;
  row->total += share->due;
  if (share->holds.total) add_holds(&row->holds, &share->holds);
  if (duration_if_counted) count_wait(row, duration_if_counted);
  __u64 first = (now - duration_if_counted) >> LB_INSTANT_SHIFT, last = now >> LB_INSTANT_SHIFT;
  if (first != last) mark_instants(row, first, last);
  bool settled = row->waiter.ticket && !outweighs(share->whole, &row->waiter) &&
                 !(share->holder.cgroup && is_better(&share->holder, share->whole, &row->holder));
  return settled ? -1 : (int)place;
}

// Fills a row so that it describes a single wait. The caller has already filled the row's key,
// except for the holder.
static __always_inline void describe_alone(struct lb_row* row, const struct lb_actor* waiter,
                                           const struct lb_actor* holder, __u64 duration) {
  set_holder(&row->key, holder);
  row->total = duration;
  set_example(&row->waiter, waiter, duration);
  set_example(&row->holder, holder, duration);
}
