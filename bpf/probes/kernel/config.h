// What the agent tells the probes, about this kernel and about what to watch.
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

#define LB_CACHE_LINE __attribute__((aligned(64)))

enum {
  LB_TYPED_CACHES = 512,
  LB_TYPED_CACHE_TRIES = 4,
  LB_CODE_RANGES = 32,
  LB_FILTER_VALUES = 64,
  LB_FILTER_DEPTH = 32,
  LB_MOST_LEVELS = 12,  // of cgroups that are searched for a limit, from a task's own upwards
  LB_MAX_CPUS = 4096,
  LB_ROOT_CGROUP = 1,
  LB_SYSCALLS = 512,
  LB_CGROUP_NAME_WORDS = 32,
};

// Where a scan goes on once it has seen every thread.
#define LB_NO_MORE_THREADS 0xffffffffU

// What a system call tells about a sleep inside it.
enum lb_call_trait {
  LB_AWAITS_WORK = 1,
  LB_NAMES_FILE = 2,  // its first argument is a descriptor
  LB_WRITES_FILE = 4,
  LB_CONTROLS_FILE = 8,
  LB_FORKS = 16,
  LB_SENDS = 32,  // it writes or connects through the descriptor in its first argument
  LB_WAITS_ON_FUTEX = 64,
};

enum lb_context { LB_IN_TASK, LB_IN_SOFTIRQ, LB_IN_HARDIRQ, LB_IN_NMI, LB_CONTEXTS };
enum lb_recipe { LB_OF_WAITER, LB_OF_INODE, LB_OF_DENTRY, LB_OF_MM, LB_OF_TASK };

// One CPU, as the kernel sees it.
struct lb_processor {
  __u64 run_queue;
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

// The first page of a compound page, given any of its pages and that page's link. A tail page's
// link is odd. It is the head's address plus 1 or, on kernels such as 7.3, a mask that gives it.
static inline __u64 lb_head_page(__u64 page, __u64 link) {
  if (link % 2 == 0) return page;
  __u64 low_bits = ~(link - 1);
  return low_bits & (low_bits + 1) ? link - 1 : page & link;
}

struct lb_code_range {
  __u64 start;
  __u32 size;
  __u16 families;  // of the locks that it releases: see family_of()
  __u16 refutes;   // a frame in here shows that a wake-up for such a lock is not a release
};

// What the agent learns with the probes' help, after loading them.
struct lb_layout {
  __u64 page_origin;  // the struct page of a linear address is here plus its frame number
  __u64 linear_start;
  __u64 linear_size;
  __u64 thread_tree;       // where the root of the host's tree of thread ids is, or 0
  __u64 registers_offset;  // of a task's user registers, in its kernel stack
  // A probe sets this once it has seen an interruptible wait for a lock in a system call that
  // mostly waits for work. Wake-ups from such calls can then no longer be passed over.
  __u64 has_locks_in_idle_calls;
  struct lb_code_range unlock_code[LB_CODE_RANGES];
  struct lb_typed_cache typed_caches[LB_TYPED_CACHES];
} LB_CACHE_LINE;

// How far the scheduler's clock was behind ours at one moment, and how fast that lag was growing.
struct lb_clock_lag {
  __u64 at;
  __s64 lag;
  __s64 growth;  // in ns for every 2^LB_GROWTH_SHIFT ns
};

enum { LB_GROWTH_SHIFT = 24 };

// The agent writes the reading that is not in use, and then switches `latest` to it.
struct lb_clocks {
  __u64 attached_at;  // 0 until every probe is attached. No sleep is timed from earlier than this
  __u64 latest;
  struct lb_clock_lag readings[2];
} LB_CACHE_LINE;

struct lb_id_list {
  __u64 count;
  __u64 ids[LB_FILTER_VALUES];
};

// The id of the cgroup that is now at each path of the config's two lists, or 0.
struct lb_path_ids {
  __u64 included[LB_FILTER_VALUES];
  __u64 excluded[LB_FILTER_VALUES];
} LB_CACHE_LINE;

// Adds one name, padded with zeros, to the hash of a cgroup's path. The last name comes first.
static inline __u64 lb_hash_cgroup_name(__u64 hash, const __u64 name[LB_CGROUP_NAME_WORDS]) {
  for (int i = 0; i < LB_CGROUP_NAME_WORDS; i++)
    hash = (hash ^ name[i] ^ (hash >> 29)) * 0x9e3779b97f4a7c15ULL;
  return hash;
}

// Fixed at load, so that the verifier removes what is switched off.
struct lb_config {
  __u32 bucket_mask;
  __u32 lock_set_mask;  // of the sleeping locks' sets. Spinning locks have a quarter as many more
  __u32 stack_mask;
  __u32 hardirq_mask;
  __u32 nmi_mask;
  __s64 preempt_count_from_rq;  // to the count, or to the pointer to its task; 0 is unknown
  __u64 stall_ns;
  __u64 kinds;  // a bit for each value of the flags
  __u8 direct_loads;
  __u8 slab_kfunc;
  __u8 task_kfunc;
  __u8 readers_sign_out;
  __u8 split_thread;
  __u8 split_instance;
  __u8 split_caller;
  __u8 filter_cpus;
  __u8 filter_tasks;
  __u8 filter_cgroups;
  __u8 follow_sleeps;
  __u8 count_sleeps;  // otherwise they only explain waits for locks
  __u8 locked_down;   // the kernel lets no probe read its memory by address
  __u8 page_shift;
  // Nearly every run of a probe reads the fields above, so they are kept within one cache line.
  __u64 hang_ns;
  __u32 evidence_price;       // each CPU earns the evidence for one short wait in this many ns
  __u32 lock_evidence_price;  // each lock earns the evidence for any one wait in this many ns
  __u32 stack_price;          // each lane of each CPU earns one stack in this many ns
  __u32 first_shared_row;     // see rows.bpf.h
  __u32 shared_rows;
  __u8 wants_sleeps;
  __u8 call_traits[LB_SYSCALLS];
  struct lb_id_list cgroups;
  struct lb_id_list excluded_cgroups;
  struct lb_id_list paths;  // these two hold hashes of paths, which start at the cgroup `top`
  struct lb_id_list excluded_paths;
  __u64 top;
  struct lb_id_list pids;
  struct lb_id_list tids;
  __u8 cpus[LB_MAX_CPUS / 8];
};
