// The table of contended locks, each with its history: what is known of who held it when. If a
// probe finds that another probe is writing a history, it does not wait. It only notes that the
// lock may have changed hands without being recorded.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/holders/tables.h"
#include "bpf/probes/ledger/actors.bpf.h"

TABLE(lock_sets, struct lb_lock_set, 1);

// A lock's history is dropped when no waiter that passes the user's filters has used it for this
// long.
#define HISTORY_LIFE (1000 * MS)
#define HISTORY_REFRESH (50 * MS)

// The table of histories is set-associative, like a CPU's cache, and this gives the set for a lock.
// Spinlocks and rwlocks have sets of their own, so that they cannot push out the history of a lock
// that tasks sleep on.
static __always_inline __u32 set_of(__u64 address, bool spinning) {
  __u32 mask = config.lock_set_mask;
  __u32 set = (__u32)(mix(0, address) >> 40) & mask;
  return spinning ? mask + 1 + set / 4 : set;
}

static __always_inline struct lb_lock_set* set_with(int history) {
  return history < 0 ? 0 : entry_of(&lock_sets, (__u32)history / LB_LOCK_WAYS);
}

static __always_inline __u64 way_of(int history) {
  return bounded((__u32)history % LB_LOCK_WAYS, LB_LOCK_WAYS);
}

static __always_inline __u32 way_with(const struct lb_lock_set* set, __u64 address) {
#pragma unroll
  for (__u32 way = 0; way < LB_LOCK_WAYS; way++) {
    if (set->addresses[way] == address) return way;
  }
  return LB_LOCK_WAYS;
}

// The index in the table of the history of the lock at `address`, or -1 if that lock has none.
VERIFIED_ONCE int find_history(__u64 address, bool spinning) {
  __u32 index = set_of(address, spinning);
  struct lb_lock_set* set = entry_of(&lock_sets, index);
  __u32 way = set ? way_with(set, address) : LB_LOCK_WAYS;
  return way < LB_LOCK_WAYS ? (int)(index * LB_LOCK_WAYS + way) : -1;
}

static __always_inline struct lb_lock* history_numbered(int history) {
  struct lb_lock_set* set = set_with(history);
  return set ? &set->locks[way_of(history)] : 0;
}

// Prefetches the lock's history into this CPU's cache before the task starts to spin. Otherwise the
// cache miss would come in lb_end, the probe at the end of the wait, while the task holds the lock.
static __always_inline void fetch_history(int history) {
  struct lb_lock* lock = history_numbered(history);
  if (lock) (void)SHARED(lock->since);
}

static __always_inline bool try_claim(struct lb_lock* lock) {
  return !fenced_compare_and_swap(lock->busy, 0, 1);
}

static __always_inline void let_go(struct lb_lock* lock) {
  store_release(lock->busy, 0);
}

// Gets exclusive use of a lock's history until let_go(), without waiting. Gives null if another
// probe has it, or if the entry no longer belongs to the lock at `address`. A caller that wants to
// record that the lock changed hands passes the time as `missed`, and other callers pass 0. If
// another probe has the history, that time is stored, to show that a change went unrecorded.
static __always_inline struct lb_lock* claim_history(int history, __u64 address, __u64 missed) {
  struct lb_lock_set* set = set_with(history);
  if (!set) return 0;
  struct lb_lock* lock = &set->locks[way_of(history)];
  if (!try_claim(lock)) {
    if (missed) SHARED(lock->missed) = missed;
    return 0;
  }
  if (SHARED(set->addresses[way_of(history)]) == address) return lock;
  let_go(lock);
  return 0;
}

static __always_inline bool knows_holder(const struct lb_lock* lock) {
  return lock->holder.cgroup && lock->since > lock->missed;
}

static __always_inline void change_hands(struct lb_lock* lock, __u64 now) {
  lock->since = now;
  lock->holder.cgroup = 0;
  lock->holder.evidence = LB_NO_EVIDENCE;
}

VERIFIED_ONCE int least_wanted_way(const struct lb_lock_set* set) {
  if (!set) return 0;
  __u64 least = ~0ULL;
#pragma unroll
  for (__u32 i = 0; i < LB_LOCK_WAYS; i++)
    least = earlier(least, set->wanted[i] * LB_LOCK_WAYS + i);
  return (int)(least % LB_LOCK_WAYS);
}

VERIFIED_ONCE int start_history(__u32 index, __u64 address, __u32 flags, __u64 now) {
  struct lb_lock_set* set = entry_of(&lock_sets, index);
  if (!set) return -1;
  __u64 way = bounded(least_wanted_way(set), LB_LOCK_WAYS);
  struct lb_lock* lock = &set->locks[way];
  if (set->wanted[way] > now + HISTORY_REFRESH || !try_claim(lock)) return -1;
  SHARED(set->addresses[way]) = 0;
  change_hands(lock, now);
  lock->flags = flags;
  lock->born = now;
  lock->draining = false;
  lock->next.cgroup = 0;
  lock->thieves = 0;
  lock->evidence_budget = 0;
  lock->span_count = 0;
  set->wanted[way] = now;
  set->rests_until[way] = 0;
  store_release(set->addresses[way], address);
  let_go(lock);
  return (int)(index * LB_LOCK_WAYS + (__u32)way);
}

// Finds or starts the lock's history, and marks it as recently used. Gives the history's index in
// the table, or -1 if there is no room.
static __always_inline int want_history(__u64 address, __u32 flags, bool spinning, __u64 now) {
  int history = find_history(address, spinning);
  struct lb_lock_set* set = set_with(history);
  if (!set) return start_history(set_of(address, spinning), address, flags, now);
  // Writing on every wait would bounce this cache line between the CPUs that read it.
  __u64* wanted = &set->wanted[way_of(history)];
  if (now > *wanted + HISTORY_REFRESH) *wanted = now;
  return history;
}

// Keeps the history of a lock with a long wait from being evicted for about two seconds. A set of
// the table has room for eight histories. Without this, nine such locks in one set would evict each
// other in turn, and every one would lose its record of holders.
static __always_inline void hold_on_to_history(int history, __u64 now) {
  struct lb_lock_set* set = set_with(history);
  if (set) set->wanted[way_of(history)] = now + 2 * HISTORY_LIFE;
}

// Drops a lock's history if no waiter that passes the user's filters has used it for HISTORY_LIFE.
// All other waiters update a history only while it exists, so this saves them that work.
VERIFIED_ONCE int expire_history(int history, __u64 now) {
  struct lb_lock_set* set = set_with(history);
  if (set && now > set->wanted[way_of(history)] + HISTORY_LIFE) {
    SHARED(set->addresses[way_of(history)]) = 0;
  }
  return 0;
}
