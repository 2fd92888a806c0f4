// Sleeps outside the traced locks, and who writes to which disk.
#pragma once

#include "bpf/probes/ledger/tables.h"

enum {
  LB_MEMOS = 64,
  LB_WRITERS = 32,
  LB_WRITER_TRIES = 4,
  LB_STACK_WORDS = 384,
};

// How a task sleeps. 0 is a sleep that is certainly no blocked wait.
enum lb_manner {
  LB_DEEPLY = 1,   // no ordinary signal ends it
  LB_LIGHTLY = 2,  // only its stack can tell whether it is blocked
  LB_ON_IO = 4,
  LB_ON_MEMORY = 8,
};

// A sleep in progress. Whoever swaps `charged` to 0 owns the slot, and frees or reuses it.
struct lb_sleep {
  __u64 start;
  __u64 charged;  // time before this is already in a row
  __u64 task;
  __u64 cgroup;
  __u64 switches;     // the task's count. If that has moved on, the wake-up was missed
  __u64 storage;      // of the descriptor that it passed to its system call: see storage_of()
  __u64 explanation;  // the agent's: see lb_explanation_word()
  __u32 tid;
  __u16 syscall;
  __u8 manner;
  __u8 kernel;
};

// The agent writes the number of its explanation into a sleep's slot, together with the sleep's
// start. If the slot has been reused meanwhile, the start does not match, and the number is
// ignored.
static inline __u64 lb_explanation_word(__u64 start, __u32 number) {
  return start << 32 | number;
}

// The latest stack of sleeps that look alike from outside.
struct lb_memo {
  __u64 likeness;
  __u64 stack_hash;
  __u64 taken_at;
  __u64 slept_since;
};

// The agent takes the bytes away. An entry that has none is free.
struct lb_written {
  __u64 disk;    // a backing_dev_info
  __u64 cgroup;  // 0 for the kernel
  __u64 bytes;
};

enum lb_way_of_writing { LB_BUFFERED, LB_DIRECT, LB_WAYS_OF_WRITING };

// One CPU's part of all this. The last two are scratch space of lb_wake.
struct lb_sleep_cpu {
  struct lb_written written[LB_WAYS_OF_WRITING][LB_WRITERS];
  struct lb_memo memos[LB_MEMOS];
  struct lb_actor sleeper;
  struct lb_share share;
};

// A task that the agent has come upon asleep.
struct lb_sleeper {
  struct lb_sleep sleep;
  __u64 asleep_for;
  __u64 stack_from;
  __u64 stack_to;
  __u64 watched;
};

struct lb_task_facts {
  struct lb_actor actor;
  struct lb_process process;
  __u64 switches;
  __u32 threads;
  __u8 state;
  __u8 is_asleep;
  __u8 is_paused;
};

struct lb_open_file {
  __u64 task;
  __u64 descriptor;
};

// A task that is busy with a file of the network's settings, and how far it has got with any file.
struct lb_file_user {
  __u64 task;
  __u64 tid;
  __u64 calls;
  __u64 bytes;
};
