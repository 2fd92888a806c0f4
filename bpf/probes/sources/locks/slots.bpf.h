// Where lock waits in progress are kept. A sleeping wait can end on another CPU, so it gets an
// entry (a "slot") in the table `waits`, which is found by the thread's id. A spin stays on its
// CPU, so it is kept in that CPU's lb_cpu.spins, which has an entry each for task, softirq, hardirq
// and NMI.
#pragma once

#include "bpf/probes/sources/buckets.bpf.h"
#include "bpf/probes/sources/cpus.bpf.h"

TABLE(waits, struct lb_wait, 1);

static __always_inline struct lb_wait* wait_in(int slot) {
  return slot < 0 ? 0 : entry_of(&waits, slot);
}

// The index in `waits` of the thread's wait for a sleeping lock, or -1 if it has none.
static __always_inline int find_slot(__u32 tid) {
  int slot = find_in_bucket(lb_bucket_of(tid, config.bucket_mask), tid);
  struct lb_wait* wait = wait_in(slot);
  return wait && !SHARED(wait->kept_for) ? slot : -1;
}

static __always_inline bool try_slot(__u32* slot, __u32 tid) {
  return !SHARED(*slot) && !fenced_compare_and_swap(*slot, 0, tid);
}

// Each hash bucket has LB_BUCKET_SLOTS slots for waits. Those from this index on are rationed: a
// cgroup may take only one of them. So a cgroup with very many waiters leaves room for other
// cgroups.
#define FIRST_RATIONED_SLOT 11

// Whether the slot just before `slot` is one of the rationed slots, and was taken by this cgroup.
VERIFIED_ONCE int has_had_its_ration(__u32 slot, __u64 cgroup) {
  struct lb_wait* wait = slot % LB_BUCKET_SLOTS > FIRST_RATIONED_SLOT ? wait_in((int)slot - 1) : 0;
  return wait && wait->self.cgroup == cgroup;
}

VERIFIED_ONCE int claim_later_slot(struct lb_bucket* bucket, __u32 number, __u32 tid,
                                   __u64 cgroup) {
  if (!bucket) return -1;
#pragma unroll
  for (__u32 i = 1; i < LB_BUCKET_SLOTS; i++) {
    __u32 slot = number * LB_BUCKET_SLOTS + i;
    if (has_had_its_ration(slot, cgroup)) return -1;
    if (try_slot(&bucket->tids[i], tid)) return (int)slot;
  }
  return -1;
}

static __always_inline int claim_slot(__u32 tid, __u64 cgroup) {
  __u32 number = lb_bucket_of(tid, config.bucket_mask);
  struct lb_bucket* bucket = entry_of(&buckets, number);
  int slot = (int)(number * LB_BUCKET_SLOTS);
  struct lb_wait* first = wait_in(slot);
  if (!bucket || !first || !tid) return -1;
  if (bucket->tids[0] == tid && fenced_compare_and_swap(first->kept_for, tid, 0) == tid)
    return slot;
  if (!try_slot(bucket->tids, tid)) return claim_later_slot(bucket, number, tid, cgroup);
  SHARED(first->kept_for) = 0;
  return slot;
}

static __always_inline void free_slot(__u32 slot) {
  struct lb_bucket* bucket = entry_of(&buckets, slot / LB_BUCKET_SLOTS);
  if (bucket) store_release(bucket->tids[slot % LB_BUCKET_SLOTS], 0);
}

// Frees the thread's entry (slot) in `waits` at the end of a wait. On a very busy lock
// (`is_in_a_storm`) the thread will soon wait again, so it keeps the slot reserved instead. That
// saves writing the hash bucket, which then stays in the cache of the CPUs that look it up. Only a
// bucket's first slot can be reserved, and the agent soon frees it if it stays unused.
static __always_inline void leave_slot(__u32 slot, struct lb_wait* wait, bool is_in_a_storm) {
  if (is_in_a_storm && slot % LB_BUCKET_SLOTS == 0) {
    store_release(wait->kept_for, wait->self.tid);
  } else {
    free_slot(slot);
  }
}

static __always_inline bool waits_for(__u32 tid, __u64 lock) {
  struct lb_wait* wait = wait_in(find_slot(tid));
  return wait && wait->lock == lock;
}

// Marks the wait as over, and gives the time up to which it has already been counted. The agent
// counts long waits as they go on, and may be moving `charged` at the same moment, so this is an
// atomic swap.
static __always_inline __u64 close_wait(struct lb_wait* wait) {
  return fenced_swap(wait->charged, 0);
}

static __always_inline void abandon_wait(struct lb_cpu* cpu, struct lb_wait* wait) {
  if (close_wait(wait) && wait->watched) shared_add(cpu->account.lost_waits, 1);
}

// Drops this CPU's unfinished spins in `context` and in the contexts that can interrupt it: for a
// softirq, those are hardirq and NMI. Code of `context` is running now, so none of those spins can
// still be going on. Their ends were missed, because the kernel skips the probe on contention_end
// if that probe is already running on the CPU.
VERIFIED_ONCE int drop_spins_from(struct lb_cpu* cpu, __u32 context) {
  if (!cpu) return 0;
#pragma unroll
  for (__u32 i = 0; i < LB_CONTEXTS; i++) {
    if (!cpu->spinning[i] || i < context) continue;
    abandon_wait(cpu, &cpu->spins[i]);
    cpu->spinning[i] = 0;
  }
  return 0;
}

static __always_inline void drop_stale_spins(struct lb_cpu* cpu, __u32 context) {
  const __u64* spinning = cpu->spinning;
  if (spinning[0] | spinning[1] | spinning[2] | spinning[3]) drop_spins_from(cpu, context);
}

// An rwlock queues its waiters on an inner spinlock, which lies at this offset in the rwlock.
#define RWLOCK_QUEUE_OFFSET 4

static __always_inline bool is_inside_rwlock(__u64 spinning, __u64 lock) {
  return (spinning & LB_SPINS_ON_RWLOCK) &&
         (spinning & ~(__u64)LB_SPIN_BITS) + RWLOCK_QUEUE_OFFSET == lock;
}

// Takes the `time` that an interrupt waited for a lock out of the waits that it interrupted, so
// that the time is not counted twice.
VERIFIED_ONCE int discount_interrupted(struct lb_cpu* cpu, __u32 context, __u64 time) {
  if (!cpu) return 0;
#pragma unroll
  for (__u32 i = 0; i < LB_IN_NMI; i++) {
    if (i < context && cpu->spins[i].charged) shared_add(cpu->spins[i].charged, time);
  }
  struct lb_wait* sleeper = wait_in(find_slot(bpf_get_current_task_btf()->pid));
  if (sleeper && sleeper->charged) shared_add(sleeper->charged, time);
  return 0;
}
