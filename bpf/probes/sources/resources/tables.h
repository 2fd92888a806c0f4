// The answers to the agent's questions about run queues and about the limits of cgroups.
#pragma once

#include "bpf/probes/kernel/config.h"

enum { LB_MOST_LISTED = 512, LB_MOST_PARKING_PLACES = 256 };

// A task that is running or is ready to run.
struct lb_runnable {
  __u64 task;
  __u64 cgroup;
  __u64 cfs_rq;          // its task group's queue on this CPU
  __u64 task_group;      // the nearest cgroup that has the CPU controller, as the scheduler sees it
  __u64 limiting_group;  // the task group whose quota is used up, or 0
  __u64 last_ran;        // by the scheduler's clock
  __u32 tid;             // 0 is a CPU's idle task
  __u16 allowed_cpus;
  __u8 kernel;
  // Whether the task's wait for a CPU is reported. It is not for a kernel thread, for a task that
  // the user's filters exclude, or for one whose time already counts as a wait for a lock.
  __u8 is_counted;
};

struct lb_run_queue {
  struct lb_runnable running;
  __u64 stolen_ns;  // the total time that a hypervisor has taken from this CPU since boot
  __u64 head;       // these three are the state of the walk through the list
  __u64 next;
  __u64 owner;
  __u32 count;
  __u32 is_own_cpu;  // the agent is the running task
  struct lb_runnable waiting[LB_MOST_LISTED];
};

// The addresses of the cfs_rqs that may be keeping throttled tasks out of the run queue: see
// parking.bpf.h. The agent empties the list as it reads it.
struct lb_parking_places {
  __u64 count;
  __u64 cfs_rqs[LB_MOST_PARKING_PLACES];
};

struct lb_task_group {
  __u64 cgroup;
  __u64 parent;
  __u64 shares;  // LB_DEFAULT_SHARES stands for a cpu.weight of 100
  __u64 quota_ns;
  __u64 period_ns;
};

#define LB_DEFAULT_SHARES (1ULL << 20)

struct lb_memory_level {
  __u64 cgroup;
  __u64 used_pages;
  __u64 high_pages;
  __u64 max_pages;
  __u64 times_over_high;  // these two are the counts in memory.events.local
  __u64 times_at_max;
};

struct lb_memory_limits {
  __u64 cgroup;    // the task's own
  __u64 refaults;  // pages that were read in again after they had been pushed out
  __u64 count;
  struct lb_memory_level levels[LB_MOST_LEVELS];
};

// The limits for either reads or writes from one line of an io.max file. A value with all its bits
// set means no limit.
struct lb_io_limit {
  __u64 cgroup;
  __u64 disk;  // a backing_dev_info
  __u64 bytes_a_second;
  __u32 requests_a_second;
  __u32 major;
  __u32 minor;
};
