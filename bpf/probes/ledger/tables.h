// The structs in which the probes pass their results to the agent: sums of waits (rows), stacks,
// single long waits, and counts of lost data. They serve lock waits and other sleeps alike.
#pragma once

#include "bpf/probes/kernel/config.h"

enum {
  LB_ROW_WAYS = 8,
  LB_EXACT_ROWS = 192,
  LB_SPILL_ROWS = 64,
  LB_ROWS = LB_EXACT_ROWS + LB_SPILL_ROWS + 1,
  LB_FRAMES = 58,
  LB_NAME_BYTES = 16,
  LB_INSTANCE_BYTES = 64,
  LB_LONG_WAITS = 1024,
};

// Some kernels, such as 7.3 before 7.3.7, have a bug. If one unwinding of a stack interrupts
// another, they can copy more frames than the probe's buffer has room for. By default they copy at
// most LB_MOST_FRAMES_COPIED frames, so every buffer for a stack has that much room.
// LB_SPARE_STACKS unused entries provide the room after the ring of stacks and after
// lb_query.task_stack.
enum { LB_MOST_FRAMES_COPIED = 127, LB_SPARE_STACKS = 2 };

// A "lane" is one BPF program's own pair of row tables on one CPU. The program writes one table
// while the agent empties the other. The kernel never runs one program twice at once on a CPU, so a
// program can update its lane's rows without atomic operations.
enum lb_lane_number { LB_LANE_OF_LOCKS, LB_LANE_OF_SLEEPS, LB_LANES };

// How detailed a row's key is. When a table is full, find_row() falls back to less detailed keys.
enum lb_detail { LB_EXACT, LB_CLASS_ONLY, LB_WAITER_ONLY, LB_TOTAL_ONLY };

// A task as it was when seen. `task` may since have been freed: check `tid` before trusting it.
struct lb_actor {
  __u64 task;
  __u64 cgroup;  // 0 if this struct names no task
  __u32 tid;
  __u32 ticket;   // the sequence number of the task's stack in the ring of stacks, or 0
  __u8 evidence;  // an lb_evidence
  __u8 kernel;    // a kernel thread or an interrupt
  __u8 reason;    // an lb_reason if the time has no proved holder. The task is then a suspect
  __u8 others;    // how many other tasks were proved to hold the lock at the same time
};

struct lb_process {
  __u32 pid;
  __u32 tid;
  char name[LB_NAME_BYTES];
  char thread_name[LB_NAME_BYTES];
};

// The key under which waits are added up. For a lock wait, `kind` is the tracepoint's flags,
// `family` is the slab cache that the lock lies in, `part` is its offset in the slab object, and
// `object` is its address. For a sleep, `kind` is its lb_sleep_flags, `family` is the hash of its
// stack, `part` is the agent's number for its cause, and `object` is storage_of() its file.
struct lb_row_key {
  __u64 waiter;
  __u64 holder;
  __u64 family;
  __u64 object;  // 0 if `family` and `part` are enough to name what was waited for
  __u32 part;
  __u32 split;
  __u8 kind;
  __u8 context;
  __u8 kernel_holder;
  __u8 detail;
  __u8 kernel_waiter;
  __u8 reason;
  __u8 lane;
  __u8 may_be_idle;  // set for a sleep if only its stack can tell whether it was blocked or idle
};

struct lb_example {
  __u64 weight;
  __u32 ticket;
  __u32 evidence;
  struct lb_process process;
};

struct lb_holds {
  __u64 count;
  __u64 total;
  __u64 max;
};

// An "instant" is a clock tick that comes every 2^20 ns, about once a millisecond. A row has a ring
// of bits, one for each instant, and a bit is set if one of the row's waits was going on then. The
// agent uses the bits to count overlapping waits only once, which gives wall time.
enum { LB_INSTANT_SHIFT = 20, LB_INSTANT_WORDS = 8, LB_MOST_INSTANTS_MARKED = 256 };

struct lb_stretch {
  __u64 from;
  __u64 to;
};

struct lb_row {
  struct lb_row_key key;
  __u64 total;
  __u64 count;
  __u64 min;
  __u64 max;
  __u32 over[5];
  __u64 instants[LB_INSTANT_WORDS];
  struct lb_stretch unmarked;  // the early part of long waits, which has no bits in `instants`
  struct lb_holds holds;
  struct lb_example waiter;
  struct lb_example holder;
  __u64 address;  // the address of what the example waiter waited for. `instance` is its name
  char instance[LB_INSTANCE_BYTES];
};

struct lb_pooled_row {
  struct lb_row row;
  __u32 taken;  // a probe sets this, and the agent clears it once it has emptied the row
  __u32 next_extra;
} LB_CACHE_LINE;

// A hash table from a row's key to its index in the pool of rows. The first LB_EXACT_ROWS entries
// are for keys that say what was waited for. When those are full, a key is cut down to just the
// waiter, and goes in the next LB_SPILL_ROWS. The last entry is for the row that takes any time
// that fits nowhere else.
struct lb_row_table {
  __u32 used;
  __u32 tags[LB_ROWS];    // a hash of each row's key
  __u32 places[LB_ROWS];  // 0 where there is no row
  __u32 extras;           // heads the list of rows from add_extra_row(), or is 0 if it is empty
} LB_CACHE_LINE;

// One holder's share of a wait, in nanoseconds. `whole` is its share of the entire wait. `due` is
// its share of the part that has not been counted yet, which can be less because the agent counts
// long waits as they go on.
struct lb_share {
  __u64 whole;
  __u64 due;
  struct lb_holds holds;
  struct lb_actor holder;
};

struct lb_lane {
  __u64 writes;  // a counter that is odd while the lane's program is writing rows
  __u32 half;    // which of the lane's two row tables is being written; the agent flips it
  __u32 table;   // the index of that table in row_tables, which has those of all CPUs
  __u64 lost_rows;
  struct lb_row_key key;  // the key of the wait that is being added to a row
};

// One CPU's budgets, its counts of lost data, and its state for writing rows.
struct lb_account {
  __u64 stack_budgets[LB_LANES];
  __u64 evidence_budget;
  __u64 lost_waits;
  __u64 lost_evidence;
  struct lb_lane lanes[LB_LANES];
};

// One entry of the ring of stacks. Like every ring entry, it starts with its sequence number
// (`ticket`), which is 0 while the entry is being written.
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

// The latest sequence number (ticket) of each ring, and a count of modules' loads and unloads. The
// rings' counters are on separate cache lines, so that CPUs writing different rings do not slow
// each other.
struct lb_tickets {
  __u32 stacks LB_CACHE_LINE;
  __u32 long_waits LB_CACHE_LINE;
  __u32 cgroup_changes LB_CACHE_LINE;
  __u32 module_changes;
};
