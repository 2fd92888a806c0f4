// Finds or creates the row that adds up the waits with a given key. The rows are in one pool, and a
// row's "place" is its index there. They are found through hash tables ("row tables"), of which
// each writing program has its own pair on each CPU (its "lane").
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/ledger/tables.h"

TABLE(row_tables, struct lb_row_table, 1);

// Few CPUs need many rows at once, so all CPUs take their rows from one pool. Row 0 stays empty, so
// that place 0 can mean "no row". Next comes one catch-all row for each row table, for time that
// fits nowhere else. The rows that any table may take start at config.first_shared_row.
TABLE(row_pool, struct lb_pooled_row, 1);

#define POOL_TRIES 8

// Each key of a row table hashes to a set of LB_ROW_WAYS entries. A key that names a single object,
// such as one lock's address, may use only this many of them. The others are kept for keys that
// stand for many objects, such as the locks of all inodes.
#define WAYS_FOR_OBJECTS 6

// Tells the agent that this program is writing rows on this CPU, by making `writes` odd. The agent
// switches the program to its other row table by flipping `half`, and then watches `writes` to
// learn when the old table is safe to read. For that to work, the caller needs a full memory fence
// between this call and table_of(), which reads `half`.
static __always_inline void open_lane(struct lb_lane* lane) {
  SHARED(lane->writes) = lane->writes + 1;
}

static __always_inline void open_lane_with_fence(struct lb_lane* lane) {
  (void)fenced_swap(lane->writes, lane->writes + 1);
}

static __always_inline void close_lane(struct lb_lane* lane) {
  store_release(lane->writes, lane->writes + 1);
}

static __always_inline struct lb_row_table* table_of(struct lb_account* account, __u32 lane) {
  __u32 first = (bpf_get_smp_processor_id() * LB_LANES + lane) * 2;
  account->lanes[lane].table = first + SHARED(account->lanes[lane].half) % 2;
  return entry_of(&row_tables, account->lanes[lane].table);
}

static __always_inline struct lb_row* row_at(__u32 place) {
  return entry_of(&row_pool, place);
}

static __always_inline void set_holder(struct lb_row_key* key, const struct lb_actor* holder) {
  key->holder = holder->cgroup;
  key->kernel_holder = holder->cgroup && holder->kernel;
  key->reason = holder->reason;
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
  __u64 what =
      key->family + key->object + key->part + ((__u64)key->kind << 56) + ((__u64)key->reason << 48);
  return mix(mix(0, who), what) >> 32 | 1;
}

static __always_inline __u32 set_for(__u32 tag, __u32 rows) {
  return (__u32)((__u64)tag * (rows / LB_ROW_WAYS) >> 32) * LB_ROW_WAYS;
}

// Takes a free row from the pool for this key, and gives its index, or 0 if it finds none. `seat`,
// modulo the number of shared rows, is the first one to try. On a small host the pool has a row for
// every entry of every row table, so the first try normally succeeds. Rows for add_extra_row()
// (`is_extra`) skip every fourth row, so that they cannot use up the pool.
VERIFIED_ONCE int take_row(const struct lb_row_key* key, __u32 seat, __u32 is_extra) {
  for (__u32 attempt = 0; key && attempt < POOL_TRIES; attempt++) {
    __u32 place =
        config.first_shared_row + (seat + is_extra * (seat % 4 == 0)) % config.shared_rows;
    struct lb_pooled_row* pooled = entry_of(&row_pool, place);
    if (pooled && !SHARED(pooled->taken) && !fenced_compare_and_swap(pooled->taken, 0, 1)) {
      pooled->row.key = *key;
      return (int)place;
    }
    seat = mix(attempt + 1, seat) >> 32;
  }
  return 0;
}

VERIFIED_ONCE int has_key(__u32 place, const struct lb_row_key* key) {
  struct lb_row* row = row_at(place);
  return row && key && is_same_key(&row->key, key);
}

// Looks the key up in the hash table. Gives the index of its row in the pool, and creates the row
// if need be. Gives 0 if there is no room.
VERIFIED_ONCE int probe_rows(struct lb_row_table* table, __u32 table_number,
                             const struct lb_row_key* key) {
  if (!table || !key) return 0;
  __u32 tag = tag_of(key);
  __u32 set = key->detail == LB_WAITER_ONLY ? LB_EXACT_ROWS + set_for(tag, LB_SPILL_ROWS)
                                            : set_for(tag, LB_EXACT_ROWS);
  for (__u32 way = 0; way < LB_ROW_WAYS; way++) {
    __u64 index = bounded(set + way, LB_ROWS);
    __u32 place = table->places[index];
    if (place && table->tags[index] == tag && has_key(place, key)) return (int)place;
    if (place) continue;
    if (key->object && way >= WAYS_FOR_OBJECTS) break;
    table->tags[index] = tag;
    table->places[index] = take_row(key, table_number * (LB_ROWS - 1) + (__u32)index, false);
    return (int)table->places[index];
  }
  return 0;
}

// Thousands of long waits can end at once, each with a different waiter or holder, and fill a row
// table. Long waits matter most. So a wait that spent this long behind a proved holder still gets a
// row with its full key, outside the table. Such "extra" rows are kept on a list for the agent, and
// the probes never look them up again.
#define WORTH_AN_EXTRA_ROW (50 * MS)

VERIFIED_ONCE int add_extra_row(struct lb_row_table* table, const struct lb_row_key* key) {
  if (!table || !key) return 0;
  int place = take_row(key, mix(table->extras, tag_of(key)) >> 32, true);
  struct lb_pooled_row* pooled = place ? entry_of(&row_pool, place) : 0;
  if (!pooled) return 0;
  pooled->next_extra = table->extras;
  table->extras = place;
  return place;
}

// Gives the index in the pool of the row for lane->key. When the table is full, the time is kept
// under a less detailed key. `object` is dropped from the key first, then `family` and the holder,
// and last the waiter. If the key has `may_be_idle`, this gives 0 rather than drop `family`. For a
// sleep, `family` is the hash of its stack, and without that the agent would count idle time as
// waiting.
VERIFIED_ONCE int find_row(struct lb_lane* lane, struct lb_row_table* table, __u64 time) {
  if (!lane || !table) return 0;
  table->used = 1;
  int place = probe_rows(table, lane->table, &lane->key);
  if (!place && time >= WORTH_AN_EXTRA_ROW) place = add_extra_row(table, &lane->key);
  if (place) return place;
  lane->lost_rows++;
  struct lb_row_key key = lane->key;
  key.object = 0;
  key.split = 0;
  key.detail = LB_CLASS_ONLY;
  place = probe_rows(table, lane->table, &key);
  if (place || key.may_be_idle) return place;
  key = (struct lb_row_key){.waiter = key.waiter,
                            .context = key.context,
                            .kernel_waiter = key.kernel_waiter,
                            .detail = LB_WAITER_ONLY,
                            .lane = key.lane};
  place = probe_rows(table, lane->table, &key);
  if (place) return place;
  struct lb_row* last = row_at(1 + lane->table);
  if (!last) return 0;
  last->key.detail = LB_TOTAL_ONLY;
  last->key.lane = key.lane;
  table->places[LB_ROWS - 1] = 1 + lane->table;
  return (int)(1 + lane->table);
}
