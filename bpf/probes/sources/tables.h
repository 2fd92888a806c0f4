// The structs that hold waits in progress, and those for the agent's requests to the probes.
#pragma once

#include "bpf/probes/holders/tables.h"
#include "bpf/probes/sources/files/tables.h"
#include "bpf/probes/sources/resources/tables.h"
#include "bpf/probes/sources/sleeps/tables.h"

enum {
  LB_BUCKET_SLOTS = 16,
  LB_PATH_BYTES = 1024,
  LB_PEEK_BYTES = 128,
  LB_SYMBOL_BYTES = 640,
  LB_CGROUP_CHANGES = 512,
  LB_MOST_FOUND = 512,
  LB_FILE_ARGUMENTS = 3,
};

// Used in place of a slab cache's address for a lock that lies inside a struct page.
#define LB_PAGE_CACHE 1
#define LB_NO_OFFSET 0xffffffffU

// One bucket of the index to the table `waits`. Entry i of bucket n has the id of the thread that
// uses slot n * LB_BUCKET_SLOTS + i, or 0 if that slot is free.
struct lb_bucket {
  __u32 tids[LB_BUCKET_SLOTS];
} LB_CACHE_LINE;

// Gives a thread's hash bucket. Threads of one process often have consecutive ids, and this puts
// their buckets far apart. A CPU that reads one cache line also fetches the next, so with adjacent
// buckets the threads' CPUs would keep taking cache lines from each other.
static inline __u32 lb_bucket_of(__u32 tid, __u32 mask) {
  return tid * 65 & mask;
}

// Flags that are kept in the low bits of the lock's address in lb_cpu.spinning.
enum { LB_SPINS_ON_RWLOCK = 1, LB_SPIN_TIMED = 2, LB_SPIN_BITS = 3 };

// The CPU time that one BPF program has used on one CPU. Reading the clock is costly too, so few
// runs are timed.
struct lb_meter {
  __u64 runs;
  __u64 sampled_ns;
  __u64 started;  // 0 unless this run is being timed
};

enum {
  LB_METER_OF_BEGINS,
  LB_METER_OF_ENDS,
  LB_METER_OF_WAKE_UPS,
  LB_METERS_OF_DISKS,
  LB_METERS = LB_METERS_OF_DISKS + (int)LB_DISK_ACCESSES,
  LB_RUNS_PER_SAMPLE = 128,
};

struct lb_cpu {
  __u64 spinning[LB_CONTEXTS];
  struct lb_processor processor;
  struct lb_meter meters[LB_METERS];
  struct lb_account account;
  // `period`, `rows_wanting_examples` and `blame` are scratch space for lb_end, the probe on the
  // end of a lock wait. They are here because a BPF program's stack is too small for them.
  struct lb_period period;
  __s32 rows_wanting_examples[LB_MOST_SHARES];
  struct lb_blame blame;
  struct lb_wait spins[LB_CONTEXTS];
  struct lb_sleep_cpu sleeps;
  __u64 callers[LB_MOST_FRAMES_COPIED];  // where hash_callers() unwinds a waiter's stack
};

struct lb_cgroup_change {
  __u32 ticket;
  __u32 created;
  __u64 id;
  char path[LB_PATH_BYTES];
};

// What lb_inspect says about a wait in progress.
struct lb_inspection {
  __u64 start;  // 0 if the wait is over
  __u32 holder_state;
  __u32 readers;  // how many readers hold the lock, if it is an rwsem
  __u32 proved_readers;
  struct lb_row row;  // the waiter, the lock, and who has it now
  struct lb_blame blame;
  struct lb_example holders[LB_MOST_SHARES];
};

// The addresses of the rwsems that a task may be holding for reading (its "reach"). The task is
// proved to hold one only if its stack shows it in kernel code that runs with that lock held: see
// rwsem_held().
struct lb_reach {
  __u64 listed_directory;  // the lock of the inode whose descriptor it passed to its system call
  __u64 searched_directory;
  __u64 own_memory;
};

enum lb_sought {
  LB_SLEEPERS,           // tasks that may be blocked, but are not waiting for a lock
  LB_TASKS_NEAR_LOCK,    // tasks that may hold lb_scan_part.lock for reading
  LB_NETWORK_USERS,      // runnable tasks using a file under a "net" folder of /proc or /sys
  LB_FILE_TABLE_OWNERS,  // one task for each process, and each thread with descriptors of its own
  LB_ALL_TASKS,          // every task, even those that have exited and wait to be reaped
};

// The request and the results for one run of lb_scan. A search for LB_SLEEPERS fills in the whole
// of each result. Other searches fill in only the task and its id.
struct lb_scan_part {
  __u32 sought;
  __u32 next_tid;
  __u64 tree;  // the tree of ids of the pid namespace to scan, or 0 for the host's
  __u64 lock;
  __u32 count;
  struct lb_sleeper found[LB_MOST_FOUND];
};

// The files and the path that a task's system call is working on.
struct lb_call_objects {
  __u64 files[LB_FILE_ARGUMENTS];  // the open file for each argument, taken as a descriptor
  __u64 searched_mount;            // the vfsmount that its lookup of a path has reached
  __u64 searched_name;             // the hash and length of the name that it is looking up there
};

// The inputs and results of the programs that the agent runs on demand. There is only one copy, so
// only one of the agent's threads may run such a program at a time.
struct lb_query {
  struct lb_inspection inspection;
  struct lb_stack task_stack;
  struct lb_stack spare[LB_SPARE_STACKS];
  struct lb_actor task;
  struct lb_reach task_reach;
  struct lb_call_objects call_objects;
  struct lb_sleeper sleeper;
  __u64 limiting_cgroup;
  __u64 user_registers;
  __u64 stack_words[LB_STACK_WORDS];  // a copy of the stack, from sleeper.stack_from upwards
  struct lb_task_facts facts;
  __u64 switches;  // the count of context switches of `task` when lb_examine read it
  __u64 scheduler_time;
  struct lb_readers readers;  // input to lb_inspect: tasks proved to hold the rwsem for reading
  struct lb_task_group task_group;
  struct lb_memory_limits memory_limits;
  struct lb_io_limit io_limit;
  __u64 own_task;
  __u64 found_address;
  __u8 peeked[LB_PEEK_BYTES];
  char symbol[LB_SYMBOL_BYTES];
} LB_CACHE_LINE;
