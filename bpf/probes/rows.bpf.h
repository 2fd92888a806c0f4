// Sums finished waits into this CPU's rows. Only lb_end comes here, and the kernel never runs it
// twice at once on a CPU, so the rows need no atomics.
#pragma once

#include "classify.bpf.h"
#include "tasks.bpf.h"

// Rows keyed by address may fill only part of a set, so that they cannot crowd out the classes.
#define WAYS_FOR_ADDRESSES 6

static __always_inline void set_holder(struct lb_row_key* key, const struct lb_actor* holder) {
  key->holder = holder->cgroup;
  key->kernel_holder = holder->kernel;
}

// A million inodes make one row. A lock in memory of no known type is told apart by its address.
static __always_inline void fill_key(struct lb_row_key* key, const struct lb_wait* wait) {
  *key = (struct lb_row_key){
      .waiter = wait->self.cgroup,
      .cache = wait->cache,
      .address = wait->classed && !config.split_instance ? 0 : wait->lock,
      .offset = wait->offset,
      .split = config.split_caller ? wait->callers : 0,
      .flags = wait->flags,
      .context = wait->context,
  };
  if (config.split_thread && wait->context == LB_IN_TASK) key->split += wait->self.tid;
}

#define KEY_WORDS (sizeof(struct lb_row_key) / sizeof(__u64))

static __always_inline bool is_same_key(const struct lb_row_key* a, const struct lb_row_key* b) {
  __u64 difference = 0;
#pragma unroll
  for (__u32 i = 0; i < KEY_WORDS; i++) difference |= ((__u64*)a)[i] ^ ((__u64*)b)[i];
  return !difference;
}

static __always_inline __u32 tag_of(const struct lb_row_key* key) {
  __u64 who = key->waiter + (key->holder << 24) + ((__u64)key->split << 32);
  __u64 what = key->cache + key->address + key->offset + ((__u64)key->flags << 56);
  return mix(mix(0, who), what) >> 32 | 1;
}

static __always_inline __u32 set_for(__u32 tag, __u32 rows) {
  return (__u32)((__u64)tag * (rows / LB_ROW_WAYS) >> 32) * LB_ROW_WAYS;
}

// The key's row among `rows` from `first`, claiming a free one, or -1. The agent zeroes rows.
VERIFIED_ONCE int probe_rows(struct lb_row_table* table, const struct lb_row_key* key, __u32 first,
                             __u32 rows) {
  if (!table || !key) return -1;
  __u32 tag = tag_of(key);
  __u32 set = first + set_for(tag, rows);
  for (__u32 way = 0; way < LB_ROW_WAYS; way++) {
    __u64 index = bounded(set + way, LB_ROWS);
    if (table->tags[index] == tag && is_same_key(&table->rows[index].key, key)) return (int)index;
    if (table->tags[index]) continue;
    if (key->address && way >= WAYS_FOR_ADDRESSES) break;
    table->tags[index] = tag;
    table->rows[index].key = *key;
    return (int)index;
  }
  return -1;
}

// A full table costs detail and never time: first the address goes, then the lock, then the waiter.
VERIFIED_ONCE int find_row(struct lb_cpu* cpu, struct lb_row_table* table) {
  if (!cpu || !table) return 0;
  table->used = 1;
  int index = probe_rows(table, &cpu->key, 0, LB_EXACT_ROWS);
  if (index >= 0) return index;
  cpu->lost_rows++;
  struct lb_row_key key = cpu->key;
  key.address = 0;
  key.split = 0;
  key.detail = LB_CLASS_ONLY;
  index = probe_rows(table, &key, 0, LB_EXACT_ROWS);
  if (index >= 0) return index;
  key = (struct lb_row_key){.waiter = key.waiter, .context = key.context, .detail = LB_WAITER_ONLY};
  index = probe_rows(table, &key, LB_EXACT_ROWS, LB_SPILL_ROWS);
  if (index >= 0) return index;
  table->tags[LB_ROWS - 1] = 1;
  table->rows[LB_ROWS - 1].key.detail = LB_TOTAL_ONLY;
  return LB_ROWS - 1;
}

static __always_inline void count_wait(struct lb_row* row, __u64 duration) {
  if (!row->count++ || duration < row->min) row->min = duration;
  if (duration > row->max) row->max = duration;
  __u64 threshold = 10 * US;
  for (__u32 i = 0; i < 5 && duration > threshold; i++, threshold *= 10) row->over[i]++;
}

VERIFIED_ONCE int set_example(struct lb_example* example, const struct lb_actor* actor,
                              __u64 weight) {
  if (!example || !actor) return 0;
  example->weight = weight;
  example->ticket = actor->ticket;
  example->evidence = actor->evidence;
  return read_process(&example->process, actor->task, actor->tid);
}

// The shorter a wait, the more it must outweigh the example to be worth the work of a new one.
static __always_inline bool outweighs(__u64 weight, const struct lb_example* example) {
  if (weight < LONG_ENOUGH_FOR_A_STACK) return weight > 8 * example->weight;
  return weight > (weight >= 1 * MS ? 1 : 2) * example->weight;
}

// An example with a stack beats one without, whatever their weights.
static __always_inline bool is_better(const struct lb_actor* actor, __u64 weight,
                                      const struct lb_example* example) {
  bool gains_stack = actor->ticket && !example->ticket;
  bool loses_stack = !actor->ticket && example->ticket;
  return gains_stack || (!loses_stack && outweighs(weight, example));
}

VERIFIED_ONCE int offer_examples(struct lb_row* row, const struct lb_wait* wait,
                                 const struct lb_share* share) {
  if (!row || !wait || !share) return 0;
  if (is_better(&wait->self, share->whole, &row->waiter)) {
    set_example(&row->waiter, &wait->self, share->whole);
    read_instance(row, wait);
  }
  if (share->holder.cgroup && is_better(&share->holder, share->whole, &row->holder)) {
    set_example(&row->holder, &share->holder, share->whole);
  }
  return 0;
}

VERIFIED_ONCE int wants_stack(struct lb_cpu* cpu, const struct lb_row* row, __u64 weight,
                              __u64 now) {
  if (!cpu || !row) return false;
  bool first = !row->waiter.ticket;
  if (!first && !outweighs(weight, &row->waiter)) return false;
  bool matters = first || weight >= LONG_ENOUGH_FOR_A_STACK;
  return (first && config.split_caller) ||
         afford_stack(cpu, now, matters ? STACK_PRICE : SHORT_WAIT_STACK_PRICE);
}

// Adds one share of cpu->blame to its row. Gives the row if it may want new examples, or -1.
VERIFIED_ONCE int charge_share(struct lb_cpu* cpu, struct lb_row_table* table,
                               const struct lb_share* share, __u64 duration_if_counted) {
  if (!cpu || !table || !share) return -1;
  set_holder(&cpu->key, &share->holder);
  // A free row's key has no waiter, so it never matches.
  __u64 index = bounded(set_for(tag_of(&cpu->key), LB_EXACT_ROWS), LB_ROWS);
  if (!is_same_key(&table->rows[index].key, &cpu->key)) {
    index = bounded(find_row(cpu, table), LB_ROWS);
  }
  struct lb_row* row = &table->rows[index];
  row->total += share->due;
  if (duration_if_counted) count_wait(row, duration_if_counted);
  bool settled = row->waiter.ticket && !outweighs(share->whole, &row->waiter) &&
                 !(share->holder.cgroup && is_better(&share->holder, share->whole, &row->holder));
  return settled ? -1 : (int)index;
}

static __always_inline void charge(void* tracepoint, struct lb_cpu* cpu, struct lb_wait* wait,
                                   __u64 now) {
  struct lb_row_table* table =
      entry_of(&row_tables, bpf_get_smp_processor_id() * 2 + SHARED(cpu->half) % 2);
  if (!table) return;
  fill_key(&cpu->key, wait);
  for (__u32 i = 0; i <= LB_SPANS && i < cpu->blame.count; i++) {
    struct lb_share* share = &cpu->blame.shares[i];
    bool counted = i == cpu->blame.top;
    if (!share->due && !counted) continue;
    int index = charge_share(cpu, table, share, counted ? later(now - wait->start, 1) : 0);
    if (index < 0) continue;
    struct lb_row* row = &table->rows[bounded(index, LB_ROWS)];
    if (!wait->self.ticket && wants_stack(cpu, row, share->whole, now)) {
      wait->self.ticket = take_stack(tracepoint);
    }
    offer_examples(row, wait, share);
  }
}

// One wait as a row of its own, for a stall.
VERIFIED_ONCE int describe_wait(struct lb_row* row, const struct lb_wait* wait,
                                const struct lb_actor* holder, __u64 duration) {
  if (!row || !wait || !holder) return 0;
  fill_key(&row->key, wait);
  set_holder(&row->key, holder);
  row->total = duration;
  set_example(&row->waiter, &wait->self, duration);
  set_example(&row->holder, holder, duration);
  return read_instance(row, wait);
}

VERIFIED_ONCE int publish_long_wait(struct lb_cpu* cpu, const struct lb_wait* wait, __u64 now) {
  if (!cpu || !wait) return 0;
  __u32 ticket = next_ticket(&tickets.long_waits);
  struct lb_long_wait* entry = entry_of(&long_waits, ticket % LB_LONG_WAITS);
  if (!entry) return 0;
  SHARED(entry->ticket) = 0;
  barrier();
  entry->start = wait->start;
  struct lb_share* top = &cpu->blame.shares[bounded(cpu->blame.top, LB_SPANS + 1)];
  describe_wait(&entry->row, wait, &top->holder, now - wait->start);
  SHARED(entry->ticket) = ticket;
  return 0;
}
