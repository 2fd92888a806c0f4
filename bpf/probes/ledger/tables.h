// What the agent reads: rows, stacks, long waits and losses. Nothing here knows what a lock is.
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

// Some kernels, such as 7.3 before 7.3.7, can copy out another unwinding's frames, past the end of
// the buffer that they were given. By default that is at most this many, so each buffer has room.
enum { LB_MOST_FRAMES_COPIED = 127, LB_SPARE_STACKS = 2 };

// The kernel never runs one program twice at once on a CPU. So each program that writes rows has a
// lane of its own, and needs no atomics there.
enum lb_lane_number { LB_LANE_OF_LOCKS, LB_LANE_OF_SLEEPS, LB_LANES };

// How much of a row's key survived a full table.
enum lb_detail { LB_EXACT, LB_CLASS_ONLY, LB_WAITER_ONLY, LB_TOTAL_ONLY };

// A task as it was when seen. `task` may since have been freed: check `tid` before trusting it.
struct lb_actor {
  __u64 task;
  __u64 cgroup;  // 0 is nobody
  __u32 tid;
  __u32 ticket;   // of its stack, or 0
  __u8 evidence;  // an lb_evidence
  __u8 kernel;    // a kernel thread or an interrupt
  __u8 reason;    // an lb_reason, for time without a holder. A task is then only a suspect
  __u8 others;    // how many more were proved to hold it at the same time
};

struct lb_process {
  __u32 pid;
  __u32 tid;
  char name[LB_NAME_BYTES];
  char thread_name[LB_NAME_BYTES];
};

// A source gives its own meaning to `kind`, `family`, `part` and `object`.
struct lb_row_key {
  __u64 waiter;
  __u64 holder;
  __u64 family;
  __u64 object;  // 0 where the family and the part say enough
  __u32 part;
  __u32 split;
  __u8 kind;
  __u8 context;
  __u8 kernel_holder;
  __u8 detail;
  __u8 kernel_waiter;
  __u8 reason;
  __u8 lane;
  __u8 may_be_idle;  // only its stack can tell whether this was a wait at all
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

// Time has an instant every 2^20 ns, about a millisecond. A row has a ring of bits for the instants
// at which one of its waits was going on, so that the agent can tell wall time from thread time.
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
  struct lb_stretch unmarked;  // the part of its long waits that came before their marked instants
  struct lb_holds holds;
  struct lb_example waiter;
  struct lb_example holder;
  __u64 address;  // of what the example waited for, which `instance` names
  char instance[LB_INSTANCE_BYTES];
};

struct lb_pooled_row {
  struct lb_row row;
  __u32 taken;  // a probe sets this, and the agent clears it once it has emptied the row
  __u32 next_extra;
} LB_CACHE_LINE;

// Says where one lane's rows are in the pool: first the exact ones, then the spilled ones, then one
// for everything else.
struct lb_row_table {
  __u32 used;
  __u32 tags[LB_ROWS];    // a hash of each row's key
  __u32 places[LB_ROWS];  // 0 where there is no row
  __u32 extras;           // the place of the first of a list of further rows, or 0
} LB_CACHE_LINE;

// One holder's part in a wait: over all of it, and in the part not charged yet.
struct lb_share {
  __u64 whole;
  __u64 due;
  struct lb_holds holds;
  struct lb_actor holder;
};

struct lb_lane {
  __u64 writes;  // odd while its program writes rows
  __u32 half;    // which of its two row tables that writes; the agent flips it
  __u32 table;   // that table's number among all CPUs'
  __u64 lost_rows;
  struct lb_row_key key;  // of the wait that is being booked
};

// One CPU's part of the ledger.
struct lb_account {
  __u64 stack_budgets[LB_LANES];
  __u64 evidence_budget;
  __u64 lost_waits;
  __u64 lost_evidence;
  struct lb_lane lanes[LB_LANES];
};

// An entry of a ring starts with its ticket, which is 0 while it is being written.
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

// Counts of tickets issued, each on a cache line of its own.
struct lb_tickets {
  __u32 stacks LB_CACHE_LINE;
  __u32 long_waits LB_CACHE_LINE;
  __u32 cgroup_changes LB_CACHE_LINE;
  __u32 module_changes;
};
