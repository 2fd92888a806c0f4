// Slots that are found by a thread's id. The first half of the buckets is for waits on locks, and
// the second for other sleeps.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/sources/tables.h"

TABLE(buckets, struct lb_bucket, 1);

// Sibling threads have consecutive ids. Their buckets are set far apart, since a CPU that reads one
// cache line also fetches the next, and would take it from the sibling's CPU.
static __always_inline __u32 bucket_number(__u32 tid) {
  return tid * 65 & config.bucket_mask;
}

VERIFIED_ONCE int search_bucket(__u32 number, __u32 tid) {
  struct lb_bucket* bucket = entry_of(&buckets, number);
  if (!bucket || !tid) return -1;
#pragma unroll
  for (__u32 i = 0; i < LB_BUCKET_SLOTS; i++) {
    if (bucket->tids[i] == tid) return (int)(number * LB_BUCKET_SLOTS + i);
  }
  return -1;
}

// The thread's slot, or -1. Every wake-up on the host pays for this, and nearly always finds the
// bucket empty.
static __always_inline int find_in_bucket(__u32 number, __u32 tid) {
  struct lb_bucket* bucket = entry_of(&buckets, number);
  if (!bucket) return -1;
  __u64 any = 0;
#pragma unroll
  for (__u32 i = 0; i < LB_BUCKET_SLOTS / 2; i++) any |= ((__u64*)bucket->tids)[i];
  if (!any) return -1;
  return tid && bucket->tids[0] == tid ? (int)(number * LB_BUCKET_SLOTS)
                                       : search_bucket(number, tid);
}

static __always_inline bool try_slot(__u32* slot, __u32 tid) {
  return !SHARED(*slot) && !fenced_compare_and_swap(*slot, 0, tid);
}

VERIFIED_ONCE int claim_later_slot(struct lb_bucket* bucket, __u32 number, __u32 tid) {
  for (__u32 i = 1; bucket && i < LB_BUCKET_SLOTS; i++) {
    if (try_slot(&bucket->tids[i], tid)) return (int)(number * LB_BUCKET_SLOTS + i);
  }
  return -1;
}

static __always_inline int claim_in_bucket(__u32 number, __u32 tid) {
  struct lb_bucket* bucket = entry_of(&buckets, number);
  if (!bucket || !tid) return -1;
  return try_slot(bucket->tids, tid) ? (int)(number * LB_BUCKET_SLOTS)
                                     : claim_later_slot(bucket, number, tid);
}

static __always_inline void free_slot(__u32 slot) {
  struct lb_bucket* bucket = entry_of(&buckets, slot / LB_BUCKET_SLOTS);
  if (bucket) store_release(bucket->tids[slot % LB_BUCKET_SLOTS], 0);
}
