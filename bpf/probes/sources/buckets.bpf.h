// A hash index from a thread's id to the number of its slot in another table. The first buckets
// index `waits`, the lock waits in progress. The last LB_MARK_BUCKETS index `marks`, the agent's
// notes on other sleeps in progress.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/sources/tables.h"

TABLE(buckets, struct lb_bucket, 1);

VERIFIED_ONCE int search_bucket(__u32 number, __u32 tid) {
  struct lb_bucket* bucket = entry_of(&buckets, number);
  if (!bucket || !tid) return -1;
#pragma unroll
  for (__u32 i = 0; i < LB_BUCKET_SLOTS; i++) {
    if (bucket->tids[i] == tid) return (int)(number * LB_BUCKET_SLOTS + i);
  }
  return -1;
}

// The thread's slot in this bucket, or -1. This runs on many wake-ups, and the bucket is nearly
// always empty, so that case is checked first.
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
