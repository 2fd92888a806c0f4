// The memory that the probes and the agent share. Both C and C++ read this file.
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

#define LB_CACHE_LINE __attribute__((aligned(64)))

enum {
  LB_BUCKET_SLOTS = 16,
  LB_LOCK_WAYS = 4,
  LB_SPANS = 6,
  LB_ROW_WAYS = 8,
  LB_EXACT_ROWS = 192,
  LB_SPILL_ROWS = 64,
  LB_ROWS = LB_EXACT_ROWS + LB_SPILL_ROWS + 1,
  LB_FRAMES = 58,
  LB_UNLOCK_DEPTH = 12,  // the unlock function is at most this far from a wake-up's top frame
  LB_NAME_BYTES = 16,
  LB_INSTANCE_BYTES = 64,
  LB_PATH_BYTES = 1024,
  LB_PEEK_BYTES = 128,
  LB_LONG_WAITS = 1024,
  LB_CGROUP_CHANGES = 512,
  LB_TYPED_CACHES = 512,
  LB_TYPED_CACHE_TRIES = 4,
  LB_CODE_RANGES = 16,
  LB_FILTER_VALUES = 64,
  LB_FILTER_DEPTH = 32,
  LB_MAX_CPUS = 4096,
  LB_ROOT_CGROUP = 1,
};

// The flags of the contention_begin tracepoint.
enum {
  LB_SPIN = 1,
  LB_READ = 2,
  LB_WRITE = 4,
  LB_RT = 8,
  LB_PERCPU = 16,
  LB_MUTEX = 32,
};

enum lb_context { LB_IN_TASK, LB_IN_SOFTIRQ, LB_IN_HARDIRQ, LB_IN_NMI, LB_CONTEXTS };
enum lb_evidence { LB_NO_EVIDENCE, LB_BY_OWNER, LB_BY_RELEASE, LB_BY_HANDOVER };
enum lb_recipe { LB_OF_WAITER, LB_OF_INODE, LB_OF_DENTRY, LB_OF_MM, LB_OF_TASK };

// How much of a row's key survived a full table.
enum lb_detail { LB_EXACT, LB_CLASS_ONLY, LB_WAITER_ONLY, LB_TOTAL_ONLY };

enum lb_state {
  LB_GONE,
  LB_RUNNING,
  LB_PREEMPTED,
  LB_THROTTLED,
  LB_FROZEN,
  LB_RECLAIM,
  LB_IO,
  LB_SLEEPING,
  LB_BLOCKED,
};

// Stands for a slab cache in the class of a lock inside a struct page.
#define LB_PAGE_CACHE 1
#define LB_NO_OFFSET 0xffffffffU

// A task as it was when seen. `task` may since have been freed: check `tid` before trusting it.
struct lb_actor {
  __u64 task;
  __u64 cgroup;  // 0 is nobody
  __u32 tid;
  __u32 ticket;  // of its stack, or 0
  __u8 evidence;
  __u8 kernel;  // a kernel thread or an interrupt
};

struct lb_process {
  __u32 pid;
  __u32 tid;
  char name[LB_NAME_BYTES];
  char thread_name[LB_NAME_BYTES];
};

// A wait in progress.
struct lb_wait {
  __u64 lock;
  __u64 start;
  __u64 charged;    // time before this is already in a row; 0 while the slot is not in use
  __u64 mark;       // when it last began to spin, or was last woken
  __u64 cpu_delay;  // the task's total wait for a CPU, at the mark
  __u64 cache;
  __u32 offset;  // of the lock in its slab object
  __u32 callers;
  __u8 flags;
  __u8 context;
  __u8 watched;  // passed the filters
  __u8 woken;
  __u8 classed;         // cache and offset say what the lock is
  __u8 behind_spinner;  // at the mark
  struct lb_actor self;
  struct lb_actor owner;  // what the owner word said at the mark, unless woken
  __u64 classified_lock;
  __u64 classified_at;
  // Only lb_inspect uses these, to notice a lost end.
  __u64 inspected_start;
  __u64 user_time;
  __u32 idle_lock_sightings;
} LB_CACHE_LINE;

// The threads whose waits are in the same numbered slots of the wait table. 0 is a free slot.
struct lb_bucket {
  __u32 tids[LB_BUCKET_SLOTS];
} LB_CACHE_LINE;

// `holder` had the lock for `held` of the time between `from` and `to`.
struct lb_span {
  __u64 from;
  __u64 to;
  __u64 held;
  struct lb_actor holder;
};

// The recent history of one contended lock.
struct lb_lock {
  __u32 busy;
  __u16 flags;
  __u16 span_count;
  __u64 since;             // the last change of hands, or of what is known about it
  __u64 missed;            // when a change of hands could not be recorded
  __u64 newest;            // the end of the latest span
  struct lb_actor holder;  // nobody, with LB_BY_RELEASE, while `tid` is waking a batch of readers
  struct lb_span spans[LB_SPANS];
} LB_CACHE_LINE;

struct lb_lock_set {
  __u64 addresses[LB_LOCK_WAYS];
  __u64 wanted[LB_LOCK_WAYS];  // when a watched waiter last needed the history
  struct lb_lock locks[LB_LOCK_WAYS];
};

struct lb_row_key {
  __u64 waiter;
  __u64 holder;
  __u64 cache;
  __u64 address;  // 0 where cache and offset say what the lock is
  __u32 offset;
  __u32 split;
  __u8 flags;
  __u8 context;
  __u8 kernel_holder;
  __u8 detail;
  __u32 zero;
};

struct lb_example {
  __u64 weight;
  __u32 ticket;
  __u32 evidence;
  struct lb_process process;
};

struct lb_row {
  struct lb_row_key key;
  __u64 total;
  __u64 count;
  __u64 min;
  __u64 max;
  __u32 over[5];
  struct lb_example waiter;
  struct lb_example holder;
  __u64 address;
  char instance[LB_INSTANCE_BYTES];
};

// One CPU's rows: exact ones, then spilled ones, then one for everything else.
struct lb_row_table {
  __u32 used;
  __u32 tags[LB_ROWS];  // 0 is a free row
  struct lb_row rows[LB_ROWS];
} LB_CACHE_LINE;

// One holder's part in a wait: over all of it, and in the part not charged yet.
struct lb_share {
  __u64 whole;
  __u64 due;
  struct lb_actor holder;
};

// Share 0 is the time that has no holder.
struct lb_blame {
  __u32 count;
  __u32 top;
  struct lb_share shares[LB_SPANS + 1];
};

// Bits beside the lock's address in lb_cpu.spinning.
enum { LB_SPINS_ON_RWLOCK = 1, LB_SPIN_TIMED = 2, LB_SPIN_BITS = 3 };

struct lb_cpu {
  __u64 spinning[LB_CONTEXTS];
  __u64 run_queue;
  __u64 stack_budget;
  __u64 writes;  // odd while lb_end writes rows
  __u32 half;    // which of the two row tables it writes; the agent flips it
  __u64 lost_waits;
  __u64 lost_rows;
  struct lb_blame blame;  // scratch space of lb_end alone
  struct lb_row_key key;
  struct lb_wait spins[LB_CONTEXTS];
};

// Entries of the three rings start with their ticket, which is 0 while they are being written.
struct lb_stack {
  __u32 ticket;
  __u32 depth;
  struct lb_process process;
  __u64 frames[LB_FRAMES];
};

struct lb_long_wait {
  __u32 ticket;
  __u64 start;
  struct lb_row row;
};

struct lb_cgroup_change {
  __u32 ticket;
  __u32 created;
  __u64 id;
  char path[LB_PATH_BYTES];
};

// Counts of tickets issued, each on a cache line of its own.
struct lb_tickets {
  __u32 stacks LB_CACHE_LINE;
  __u32 long_waits LB_CACHE_LINE;
  __u32 cgroup_changes LB_CACHE_LINE;
  __u32 module_changes;
};

// A slab cache whose objects all have one known type.
struct lb_typed_cache {
  __u64 cache;
  __u32 recipe;
  __u32 recipe_offset;  // of the struct that the recipe reads, in the object
};

static inline __u32 lb_typed_cache_slot(__u64 cache, __u32 attempt) {
  return ((__u32)((cache * 0x9e3779b97f4a7c15ULL) >> 40) + attempt) % LB_TYPED_CACHES;
}

struct lb_code_range {
  __u64 start;
  __u32 size;
  __u32 refutes;  // a frame in here shows that the wake-up is not a release
};

// What the agent learns with the probes' help, after loading them.
struct lb_layout {
  __u64 page_origin;  // the struct page of a linear address is here plus its frame number
  __u64 linear_start;
  __u64 linear_size;
  struct lb_code_range unlock_code[LB_CODE_RANGES];
  struct lb_typed_cache typed_caches[LB_TYPED_CACHES];
} LB_CACHE_LINE;

struct lb_id_list {
  __u64 count;
  __u64 ids[LB_FILTER_VALUES];
};

// Fixed at load, so that the verifier removes what is switched off.
struct lb_config {
  __u32 bucket_mask;
  __u32 lock_set_mask;  // of half the table: spinning and sleeping locks each have a half
  __u32 stack_mask;
  __u32 hardirq_mask;
  __u32 nmi_mask;
  __s64 preempt_count_from_rq;  // 0 is unknown
  __u64 stall_ns;
  __u64 kinds;  // a bit for each value of the flags
  __u8 direct_loads;
  __u8 slab_kfunc;
  __u8 task_kfunc;
  __u8 split_thread;
  __u8 split_instance;
  __u8 split_caller;
  __u8 filter_cpus;
  __u8 filter_tasks;
  __u8 filter_cgroups;
  // The probes load a value even where its branch is gone, so what is above fits one cache line.
  struct lb_id_list cgroups;
  struct lb_id_list excluded_cgroups;
  struct lb_id_list pids;
  struct lb_id_list tids;
  __u8 cpus[LB_MAX_CPUS / 8];
};

// What lb_inspect says about a wait in progress.
struct lb_inspection {
  __u64 start;  // 0 if the wait is over
  __u32 holder_state;
  __u32 holder_is_suspect;
  struct lb_row row;  // the waiter, the lock, and who has it now
  struct lb_blame blame;
  struct lb_example holders[LB_SPANS + 1];
};

// The agent's questions and the answers. One thread asks at a time.
struct lb_query {
  struct lb_inspection inspection;
  struct lb_stack task_stack;
  __u32 wanted_tid;
  __u64 own_task;
  __u8 peeked[LB_PEEK_BYTES];
} LB_CACHE_LINE;
