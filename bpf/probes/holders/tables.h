// Waits for locks, and what is known of who held those.
#pragma once

#include "bpf/probes/kinds.h"
#include "bpf/probes/ledger/tables.h"

enum {
  LB_LOCK_WAYS = 8,
  LB_SPANS = 8,
  LB_MOST_SHARES = LB_SPANS + 3,
  LB_TOLD_CGROUPS = 4,
  LB_MOST_READERS = 4,
  LB_FREEZES = 32,
  LB_UNLOCK_DEPTH = 12,  // the unlock function is at most this far from a wake-up's top frame
};

enum lb_evidence {
  LB_NO_EVIDENCE,
  LB_BY_OWNER,
  LB_BY_RELEASE,
  LB_BY_HANDOVER,
  LB_BY_STACK,
  LB_BY_SERVING,
  LB_BY_FREEZE,
  LB_BY_LIMIT,
};

// Why some time has no holder. docs/holders.md explains each.
enum lb_reason {
  LB_NO_REASON,
  LB_WAKEUP,
  LB_QUEUE,
  LB_READERS,
  LB_UNSEEN,
  LB_RCU,
  LB_SAMPLED,
  LB_EVICTED,
  LB_NO_OWNER,
};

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
  LB_STOPPED,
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
  // The thread that keeps this slot between its waits, or 0 while the slot has a wait in it.
  __u32 kept_for;
  __u8 flags;
  __u8 context;
  __u8 watched;  // passed the filters
  __u8 woken;
  __u8 classed;         // cache and offset say what the lock is
  __u8 behind_spinner;  // another task may win the mutex first, and go unrecorded
  __u8 reason;          // for the time that nothing else explains
  struct lb_actor self;
  struct lb_actor owner;      // what the owner word said at the mark, unless woken
  struct lb_stretch starved;  // its longest wait for a CPU before the mark
  __u64 classified_lock;
  __u64 classified_at;
  __u32 callers;
  // Only lb_inspect uses these, to notice a lost end.
  __u64 inspected_start;
  __u64 user_time;
  __u32 idle_lock_sightings;
} LB_CACHE_LINE;

// `holder` had the lock for `held` of the time between `from` and `to`, or that time has a reason.
struct lb_span {
  __u64 from;
  __u64 to;
  __u64 held;
  struct lb_actor holder;
  __u32 holds;
  __u32 longest;  // of several holds, which are then all short
};

// The holds before `until` are counted in this cgroup's rows already. That keeps one hold from
// being counted again for each of its tasks that waited.
struct lb_told {
  __u64 cgroup;
  __u64 until;
};

// The recent history of one contended lock.
struct lb_lock {
  __u32 busy;
  __u8 flags;
  __u8 next_is_writer;
  __u8 span_count;
  __u8 draining;           // a percpu-rwsem's writer was seen waiting for readers
  __u64 since;             // the last change of hands, or of what is known about it
  __u64 missed;            // when a change of hands could not be recorded
  __u64 newest;            // the end of the latest span with a holder
  struct lb_actor holder;  // nobody, with LB_BY_RELEASE, while `tid` is waking a batch of readers
  __u64 born;
  __u64 explained;  // the end of the latest span with a reason
  // A release is seen only if it wakes someone, and so not while the next in line is awake.
  struct lb_actor next;
  __u64 next_woken;
  __u64 next_switches;  // it has run once its count of switches has reached this
  __u64 evidence_budget;
  __u64 visible_from;  // when the next in line last went back to sleep
  __u64 thieves;       // a bit for each cgroup that has lately stolen it from another
  __u64 last_theft;
  __u64 spared_writer;  // the last task to win this rwsem during a rest, with others queued
  __u64 spared_writer_at;
  struct lb_told told[LB_TOLD_CGROUPS];
  struct lb_span spans[LB_SPANS];
} LB_CACHE_LINE;

// Tasks that held one rwsem for reading at one time.
struct lb_readers {
  __u64 seen_at;
  __u32 count;
  struct lb_actor actors[LB_MOST_READERS];
};

// A file system, and the task that was seen freezing it.
struct lb_freeze {
  __u64 superblock;
  __u64 since;
  struct lb_actor by;
};

struct lb_lock_set {
  __u64 addresses[LB_LOCK_WAYS];
  __u64 wanted[LB_LOCK_WAYS];  // when a watched waiter last needed the history
  __u64
      rests_until[LB_LOCK_WAYS];  // 0 unless the governor has the lock resting; odd for a full rest
  struct lb_lock locks[LB_LOCK_WAYS];
};

// The part of a wait that is being divided.
struct lb_period {
  __u64 start;
  __u64 charged;
  __u64 now;
  __u64 told;                    // holds before this are in the rows of the waiter's cgroup
  struct lb_stretch starved[2];  // it waited for a CPU then, and not for the lock
  __u64 cgroup;
  __u32 tid;
  __u32 reason;
};

// Share 0 is the time that no span explains.
struct lb_blame {
  __u32 count;
  __u32 top;
  struct lb_share shares[LB_MOST_SHARES];
};
