// The structs for waits on locks, and for what is known about who held those locks.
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
  // How many of the innermost frames of a waker's stack are searched for an unlock function.
  LB_UNLOCK_DEPTH = 12,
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

// Why no holder can be named for part of a wait. docs/blame.md explains each reason.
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
  // The wait's time up to this timestamp has already been counted, since the agent counts long
  // waits as they go on. It is 0 while this struct holds no wait.
  __u64 charged;
  __u64 mark;       // when the wait began, or when the waiter last began to spin or was woken
  __u64 cpu_delay;  // the total time that the task had waited for a CPU, as of `mark`
  __u64 cache;
  __u32 offset;  // the lock's offset within its slab object
  // A thread that waits very often keeps this struct reserved between its waits: see leave_slot().
  // This is that thread's id, or 0 while the struct holds a wait.
  __u32 kept_for;
  __u8 flags;
  __u8 context;
  __u8 watched;  // the wait passed the user's filters
  __u8 woken;
  __u8 classed;         // `cache` and `offset` are enough to tell the lock's class
  __u8 behind_spinner;  // another task may win the mutex first, and go unrecorded
  __u8 reason;          // the lb_reason for any part of the wait that has no proved holder
  struct lb_actor self;
  struct lb_actor owner;      // the lock's owner as of `mark`; out of date once `woken` is set
  struct lb_stretch starved;  // the waiter's longest wait for a CPU before `mark`
  __u64 classified_lock;
  __u64 classified_at;
  __u32 callers;
  // has_lost_its_end() uses these three to notice that the wait is over, in case the probe on its
  // end did not run.
  __u64 inspected_start;
  __u64 user_time;
  __u32 idle_lock_sightings;
} LB_CACHE_LINE;

// One entry of a lock's history. `holder` had the lock for `held` ns in all between `from` and
// `to`. If `holder.reason` is set, the span says instead why that time has no proved holder.
struct lb_span {
  __u64 from;
  __u64 to;
  __u64 held;
  struct lb_actor holder;
  __u32 holds;
  __u32 longest;  // the longest hold, capped at 1 ms. Only holds under 1 ms share a span
};

// Records that a lock's holds before `until` are already counted in the statistics of this waiting
// cgroup. Without it, one hold would be counted again for each task of the cgroup that waited.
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
  __u8 draining;  // a percpu-rwsem's writer was seen waiting for readers
  __u64 since;    // when the lock last changed hands, or `holder` was last corrected
  __u64 missed;   // when a change of hands could not be recorded
  __u64 newest;   // the end of the latest entry in `spans` that has a proved holder
  // The present holder, whose `cgroup` is 0 if it is unknown. As a special case, a cgroup of 0 with
  // the evidence LB_BY_RELEASE means that thread `tid` has released the lock and is waking a batch
  // of readers.
  struct lb_actor holder;
  __u64 born;
  __u64 explained;  // the end of the latest entry in `spans` that has no proved holder
  // The next in line: the first waiter in the queue, if it has been woken and has not run yet. A
  // release is seen only through the wake-up that it sends, so none is seen while this task is
  // awake.
  struct lb_actor next;
  __u64 next_woken;
  __u64 next_switches;  // `next` has run once its count of context switches reaches this
  __u64 evidence_budget;
  __u64 visible_from;  // when `next` last got a CPU; releases before then may have been missed
  // A bit (see mark_of()) for each cgroup that lately took this rwsem by spinning, ahead of a
  // sleeping reader.
  __u64 thieves;
  __u64 last_theft;
  // The last writer to get this rwsem, with others queued, while the recording of holders was
  // paused: see note_spared_writer().
  __u64 spared_writer;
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
  // When each entry of `locks` was last used for a waiter that passes the user's filters. The
  // oldest is evicted first. hold_on_to_history() sets a time in the future, to prevent eviction.
  __u64 wanted[LB_LOCK_WAYS];
  // For each lock, when the pause in recording its holders (a "rest", see governor.bpf.h) ends, or
  // 0 if there is no pause. The lowest bit is set if the pause is for all waits, and is clear if it
  // is only for short ones.
  __u64 rests_until[LB_LOCK_WAYS];
  struct lb_lock locks[LB_LOCK_WAYS];
};

// The input of apportion(), which divides a wait's time among the lock's holders. It describes one
// wait from its start until `now`.
struct lb_period {
  __u64 start;
  __u64 charged;
  __u64 now;
  __u64 told;                    // holds before this time were already counted for `cgroup`
  struct lb_stretch starved[2];  // when the waiter was waiting for a CPU, and not for the lock
  __u64 cgroup;
  __u32 tid;
  __u32 reason;
};

// How one wait's time is divided among the lock's holders. shares[0] has the time that is left once
// all that the lock's history accounts for has gone to other shares. The wait is counted as one
// wait only in the row of shares[top].
struct lb_blame {
  __u32 count;
  __u32 top;
  struct lb_share shares[LB_MOST_SHARES];
};
