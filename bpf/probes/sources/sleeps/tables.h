// The structs for sleeps that are not waits for a kernel lock, and for each cgroup's use of disks.
#pragma once

#include "bpf/probes/ledger/tables.h"

enum {
  LB_MARK_BUCKETS = 2048,
  LB_MEMOS = 64,
  LB_DISK_USERS = 32,
  LB_DISK_USER_TRIES = 4,
  LB_STACK_WORDS = 384,
};

// How a task sleeps. A sleep that may be a blocked wait always has LB_DEEPLY or LB_LIGHTLY.
enum lb_sleep_flags {
  LB_DEEPLY = 1,   // no ordinary signal ends it
  LB_LIGHTLY = 2,  // it is interruptible, so only its stack can tell blocked from idle
  LB_ON_IO = 4,
  LB_ON_MEMORY = 8,
  LB_UNTIMED = 16,  // its wake-up is not traced, so the agent has to notice its end
};

// What the probes can learn about a task's sleep without unwinding its stack.
struct lb_sleep {
  __u64 task;
  __u64 cgroup;
  __u64 switches;  // the task's count of context switches, which tells this sleep from its next
  __u64 storage;   // storage_of() for the file that its system call was given
  __u64 start;
  __u64 seen_at;
  __u32 tid;
  __u16 syscall;
  __u8 sleep_flags;
  __u8 kernel;
};

// The agent's note (a "mark") on a long sleep whose time it is counting while the sleep goes on.
// The probe on the wake-up reads it, so that it counts only the remaining time. Only the agent
// creates and frees marks. The probe closes one by swapping `charged` to 0.
struct lb_mark {
  __u64 start;
  __u64 charged;  // time before this is already in a row
  __u64 ended;
  __u32 switches;
  __u32 explanation;  // the agent's number for the cause, or 0 to have the wake-up take a stack
};

// The value of lb_mark.explanation for a sleep whose stack shows that the task is idle, not
// blocked. Such a sleep is not counted.
#define LB_NOT_BLOCKED 0xffffffffU

// The agent makes an lb_mark only for longer sleeps than this, so the probe on wake-ups does not
// look for one after a shorter sleep.
#define LB_SHORTEST_MARKED_NS 1000000

// Remembers the latest stack of a group of similar sleeps, so that not every sleep needs unwinding.
// `likeness` identifies the group, and `slept_since` adds up its sleeps since that stack was taken.
struct lb_memo {
  __u64 likeness;
  __u64 stack_hash;
  __u64 taken_at;
  __u64 slept_since;
};

// One cgroup's use of one disk. The agent resets `amount` to 0 when it collects it, and an entry
// whose amount is 0 is free.
struct lb_disk_use {
  __u64 disk;    // a backing_dev_info
  __u64 cgroup;  // 0 for the kernel
  __u64 amount;  // bytes, plus LB_ONE_READ for each request to read
  __u64 tid;     // one of the threads that used the disk, or 0 if the kernel acted for them
};

#define LB_ONE_READ (1ULL << 44)

enum lb_disk_access { LB_BUFFERED_WRITE, LB_DIRECT_WRITE, LB_DISK_READ, LB_DISK_ACCESSES };

// One CPU's tables for sleeps and disks. The fields after `memos` are scratch space for lb_wake,
// the probe on wake-ups.
struct lb_sleep_cpu {
  struct lb_disk_use disk_uses[LB_DISK_ACCESSES][LB_DISK_USERS];
  struct lb_memo memos[LB_MEMOS];
  struct lb_sleep sleep;
  struct lb_actor sleeper;
  struct lb_share share;
};

// A sleeping task that lb_scan or lb_examine has found.
struct lb_sleeper {
  struct lb_sleep sleep;
  __u64 stack_from;
  __u64 stack_to;
  __u64 watched;
};

struct lb_task_facts {
  struct lb_actor actor;
  struct lb_process process;
  __u64 switches;
  __u64 call;        // a hash that changes when the task makes progress: fingerprint_of_call()
  __u64 file_calls;  // how many reads and writes the task has made; `file_bytes` is their size
  __u64 file_bytes;
  __u64 busy_ns;  // the total time that the task has been on a CPU or waiting for one
  __u64 voluntary_switches;
  __u64 asleep_since;  // 0 if it is runnable
  __u64 first_argument;
  __u32 syscall;
  __u32 threads;
  __u8 state;
  __u8 is_asleep;  // the task is asleep, and nobody has begun to wake it
  __u8 is_asleep_deeply;
  __u8 is_frozen;
  __u8 is_on_cpu;
  __u8 is_ending;
  __u8 is_told_to_pause;
};
