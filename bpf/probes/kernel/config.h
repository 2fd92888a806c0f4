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
  // How many levels of cgroups are searched for a limit, from a task's own cgroup upwards.
  LB_MOST_LEVELS = 12,
  LB_MAX_CPUS = 4096,
  LB_ROOT_CGROUP = 1,
  LB_SYSCALLS = 512,
  LB_CGROUP_NAME_WORDS = 32,
};

// The agent scans all threads in order of their ids. The next id to visit is set to this value when
// no thread is left.
#define LB_NO_MORE_THREADS 0xffffffffU

// Flags for each system call, from which the probes judge what a task that sleeps in that call may
// be waiting for.
enum lb_call_trait {
  LB_AWAITS_WORK = 1,
  LB_NAMES_FILE = 2,  // its first argument is a descriptor
  LB_WRITES_FILE = 4,
  LB_CONTROLS_FILE = 8,
  LB_FORKS = 16,
  LB_SENDS = 32,  // the call writes or connects through the descriptor in its first argument
  LB_WAITS_ON_FUTEX = 64,
};

enum lb_context { LB_IN_TASK, LB_IN_SOFTIRQ, LB_IN_HARDIRQ, LB_IN_NMI, LB_CONTEXTS };
enum lb_recipe { LB_OF_WAITER, LB_OF_INODE, LB_OF_DENTRY, LB_OF_MM, LB_OF_TASK };

// What the probes have found out about one CPU: the address of its struct rq, or 0 if not yet
// known.
struct lb_processor {
  __u64 run_queue;
};

// A slab cache whose objects all have one known type. `recipe` is an lb_recipe, which says how to
// find a name for one of the objects, such as the file name of an inode.
struct lb_typed_cache {
  __u64 cache;
  __u32 recipe;
  __u32 recipe_offset;  // where the struct that the recipe reads lies within the object
};

static inline __u32 lb_typed_cache_slot(__u64 cache, __u32 attempt) {
  return ((__u32)((cache * 0x9e3779b97f4a7c15ULL) >> 40) + attempt) % LB_TYPED_CACHES;
}

// The first page of a compound page, given the address of any of its struct pages. `link` is that
// page's compound_head or compound_info field, which is odd in a tail page. An odd link is either
// the head's address plus 1 or, on kernels such as 7.3, a mask that turns the tail's address into
// the head's.
static inline __u64 lb_head_page(__u64 page, __u64 link) {
  if (link % 2 == 0) return page;
  __u64 low_bits = ~(link - 1);
  return low_bits & (low_bits + 1) ? link - 1 : page & link;
}

struct lb_code_range {
  __u64 start;
  __u32 size;
  __u16 families;  // the kinds of lock that this code unlocks, as bits from family_of()
  __u16 refutes;   // if set, a wake-up from this code is not a holder's release
};

// Addresses and offsets in the running kernel. Finding them needs the probes, so unlike lb_config
// they are filled in after the probes are loaded.
struct lb_layout {
  // The struct page for an address in the kernel's linear map is at page_origin + (address >>
  // PAGE_SHIFT) * sizeof(struct page).
  __u64 page_origin;
  __u64 linear_start;
  __u64 linear_size;
  __u64 thread_tree;       // the address of the root of the kernel's tree of thread ids, or 0
  __u64 registers_offset;  // where a task's user registers are saved within its kernel stack
  // The probe on wake-ups normally ignores a task that sleeps interruptibly in a system call that
  // mostly waits for work, such as epoll_wait(). This flag is set once such a task has been seen to
  // wait for a lock. From then on, the probe has to look at those wake-ups too.
  __u64 has_locks_in_idle_calls;
  struct lb_code_range unlock_code[LB_CODE_RANGES];
  struct lb_typed_cache typed_caches[LB_TYPED_CACHES];
} LB_CACHE_LINE;

// How far the scheduler's clock was behind the probes' clock at one moment, and how fast that lag
// was growing.
struct lb_clock_lag {
  __u64 at;
  __s64 lag;
  __s64 growth;  // in ns for every 2^LB_GROWTH_SHIFT ns
};

enum { LB_GROWTH_SHIFT = 24 };

// The agent's measurements of the scheduler's clock. The probes use readings[latest % 2]. The agent
// writes the other entry and then changes `latest`, so a probe does not read a half-written one.
struct lb_clocks {
  __u64 attached_at;  // 0 until every probe is attached. No sleep is timed from earlier than this
  __u64 latest;
  struct lb_clock_lag readings[2];
} LB_CACHE_LINE;

struct lb_id_list {
  __u64 count;
  __u64 ids[LB_FILTER_VALUES];
};

// For each path in lb_config's `paths` and `excluded_paths`, the id of the cgroup that is at that
// path now, or 0.
struct lb_path_ids {
  __u64 included[LB_FILTER_VALUES];
  __u64 excluded[LB_FILTER_VALUES];
} LB_CACHE_LINE;

// Adds one cgroup's name, padded with zeros, to the hash of a path. The names are added from the
// end of the path: for "a/b", first "b" and then "a".
static inline __u64 lb_hash_cgroup_name(__u64 hash, const __u64 name[LB_CGROUP_NAME_WORDS]) {
  for (int i = 0; i < LB_CGROUP_NAME_WORDS; i++)
    hash = (hash ^ name[i] ^ (hash >> 29)) * 0x9e3779b97f4a7c15ULL;
  return hash;
}

// The probes' settings. They are constant once the probes are loaded, so the verifier removes the
// code of any feature that is switched off.
struct lb_config {
  __u32 bucket_mask;
  // The table that records locks' holders is divided into sets: see set_of(). This is the number of
  // sets for sleeping locks, less 1. A quarter as many sets for spinning locks come after those.
  __u32 lock_set_mask;
  __u32 stack_mask;
  __u32 hardirq_mask;
  __u32 nmi_mask;
  // The distance from a CPU's run queue to its preempt count (x86-64), or to its pointer to the
  // task that has the count (arm64). It is 0 if unknown.
  __s64 preempt_count_from_rq;
  __u64 stall_ns;
  __u64 kinds;  // bit n is set if waits with the contention_begin flags n are watched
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
  __u8 count_sleeps;  // if 0, sleeps are not reported, and only serve to explain lock waits
  __u8 locked_down;   // the kernel lets no probe read its memory by address
  __u8 page_shift;
  // Nearly every run of a probe reads the fields above, so they are kept within one cache line.
  __u64 hang_ns;
  // Rate limits. A price of n allows an action once in every n nanoseconds, on average.
  // `evidence_price` is for recording the holders of a short wait, on each CPU.
  // `lock_evidence_price` is for recording the holders of any wait, on each lock. `stack_price` is
  // for taking a stack, on each CPU, with separate budgets for locks and for sleeps.
  __u32 evidence_price;
  __u32 lock_evidence_price;
  __u32 stack_price;
  __u32 first_shared_row;  // the first index in row_pool that any CPU may take: see rows.bpf.h
  __u32 shared_rows;
  __u8 wants_sleeps;
  __u8 call_traits[LB_SYSCALLS];
  struct lb_id_list cgroups;
  struct lb_id_list excluded_cgroups;
  // `paths` and `excluded_paths` hold hashes of cgroup paths. Each path is relative to the cgroup
  // whose id is `top`.
  struct lb_id_list paths;
  struct lb_id_list excluded_paths;
  __u64 top;
  struct lb_id_list pids;
  struct lb_id_list tids;
  __u8 cpus[LB_MAX_CPUS / 8];
};
