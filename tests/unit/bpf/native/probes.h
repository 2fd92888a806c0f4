// probes.c compiles all the BPF probes as ordinary C, so that unit tests can call them. This header
// declares them, and the small made-up kernel, `native`, that they run against.
#pragma once

#include "bpf/probes/kernel/vmlinux.h"
#include "bpf/probes/tables.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { NATIVE_CPUS = 192, NATIVE_BUCKETS = 32, NATIVE_LOCK_SETS = 2, NATIVE_STACKS = 64 };
enum { NATIVE_FIRST_SHARED_ROW = 1 + NATIVE_CPUS * 2 * LB_LANES, NATIVE_SHARED_ROWS = 24576 };

struct native_kernel {
  __u64 now;
  __u32 cpu;
  struct task_struct* current;
  __u64 frames[2 * LB_UNLOCK_DEPTH];  // the stack that bpf_get_stack() returns
  // If this is not 0, bpf_get_stack() writes this many frames, even past the end of its buffer.
  __u32 frames_copied;
  struct {
    struct rq queue;
    __u32 preempt_count;
  } processors[NATIVE_CPUS];

  struct lb_cpu cpus[NATIVE_CPUS];
  struct lb_mark marks[+LB_MARK_BUCKETS * LB_BUCKET_SLOTS];
  struct lb_bucket buckets[+NATIVE_BUCKETS + LB_MARK_BUCKETS];
  struct lb_wait waits[+NATIVE_BUCKETS * LB_BUCKET_SLOTS];
  struct lb_lock_set lock_sets[NATIVE_LOCK_SETS];
  struct lb_row_table row_tables[NATIVE_CPUS * 2 * LB_LANES];
  struct lb_pooled_row row_pool[NATIVE_FIRST_SHARED_ROW + NATIVE_SHARED_ROWS];
  // This table comes last, so that AddressSanitizer catches a write past its end.
  struct lb_stack stacks[+NATIVE_STACKS + LB_SPARE_STACKS];
};

extern struct native_kernel native;
extern struct lb_config config;
extern struct lb_layout layout;
extern struct lb_query query;
extern struct lb_tickets tickets;
extern struct lb_clocks clocks;
extern struct lb_scan_part scan;

int lb_begin(void* ctx, void* address, unsigned int flags);
int lb_end(void* ctx, void* address, int result);
int lb_wake(void* ctx, struct task_struct* task);
int lb_inspect(__u64* arguments);
int lb_scan(__u64* arguments);
int lb_examine(__u64* arguments);

// Empties every table.
void native_reset(void);

// These two skip the tracepoints, and work directly on the first lock's record of its holders.
// native_hold() records that `cgroup` held the lock between `from` and `to`. native_apportion()
// divides the part of a wait between `charged` and `end` among the recorded holders.
void native_hold(__u64 cgroup, __u64 from, __u64 to, __u64 waited_from);
struct lb_blame native_apportion(__u64 start, __u64 charged, __u64 end);

#ifdef __cplusplus
}
#endif
