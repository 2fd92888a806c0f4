// Reads a lock's own fields, to learn who owns the lock and whether anyone is queued for it.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/holders/tables.h"
#include "bpf/probes/ledger/actors.bpf.h"

static __always_inline bool is_rwsem(__u32 flags) {
  return flags == LB_READ || flags == LB_WRITE;
}

// The lowest byte of a spinlock says whether it is locked. The other bits are set only by waiters.
static __always_inline bool spinlock_has_queue(__u64 spinlock) {
  return load_int(spinlock) >> 8 != 0;
}

// The lowest nine bits of an rwlock are for writers, and the bits above them count the readers.
static __always_inline bool rwlock_has_readers(__u64 rwlock) {
  return load_int(rwlock) >> 9 != 0;
}

#define RWSEM_READER_OWNED 1
#define RWSEM_HAS_WRITER 1
#define RWSEM_HAS_WAITERS 2
#define RWSEM_READER_SHIFT 8
#define MUTEX_AWAITS_PICKUP 4
#define GRACE_PERIOD_PASSED 2
#define OWNER_FLAGS 7ULL

// Gives the lock's owner word, which is a task's address with flags in its low bits. Gives 0 for a
// kind of lock that records no owner. On PREEMPT_RT, mutexes and rwsems have no `owner` field, and
// the tracepoint never reports those two kinds.
static __always_inline __u64 owner_word(__u64 lock, __u32 flags) {
  if (flags == LB_MUTEX && bpf_core_field_exists(((struct mutex*)0)->owner)) {
    return load_word(lock + bpf_core_field_offset(struct mutex, owner));
  }
  if (is_rwsem(flags) && bpf_core_field_exists(((struct rw_semaphore*)0)->owner)) {
    return load_word(lock + bpf_core_field_offset(struct rw_semaphore, owner));
  }
  return flags == LB_RT ? load_word(lock + bpf_core_field_offset(struct rt_mutex_base, owner)) : 0;
}

static __always_inline bool has_spinner(__u64 mutex) {
  return !bpf_core_field_exists(((struct mutex*)0)->osq) ||
         load_int(mutex + bpf_core_field_offset(struct mutex, osq));
}

static __always_inline bool mutex_has_queue(__u64 mutex) {
  return (owner_word(mutex, LB_MUTEX) & 1) || has_spinner(mutex);
}

// How many readers hold an rwsem. A reader that fails to get the lock is also in the count for a
// moment, so the count is ignored while a writer has the lock.
static __always_inline __u64 readers_of(__u64 lock, __u32 flags) {
  __u64 count = is_rwsem(flags) ? load_word(lock) : 0;
  return count & RWSEM_HAS_WRITER ? 0 : count >> RWSEM_READER_SHIFT;
}

// The writer of a percpu-rwsem that is waiting for its readers to leave, or 0.
static __always_inline __u64 draining_writer(__u64 lock) {
  return load_word(lock + bpf_core_field_offset(struct percpu_rw_semaphore, writer));
}

// Reads the lock's present state, and gives the lb_reason to report for any part of a wait that
// turns out to have no proved holder. For example, it gives LB_READERS if readers hold the lock.
VERIFIED_ONCE int reason_in(__u64 lock, __u32 flags) {
  if (kind_has(flags, LB_OWNERLESS)) return LB_NO_OWNER;
  if (config.locked_down) return LB_UNSEEN;
  if (flags == (LB_SPIN | LB_WRITE) && rwlock_has_readers(lock)) return LB_READERS;
  if (flags == (LB_PERCPU | LB_WRITE) &&
      LOAD(struct percpu_rw_semaphore, lock, rss.gp_state) < GRACE_PERIOD_PASSED) {
    return LB_RCU;
  }
  if (flags & LB_PERCPU) return draining_writer(lock) ? LB_READERS : LB_UNSEEN;
  return readers_of(lock, flags) ? LB_READERS : LB_UNSEEN;
}

// Whether a task may be asleep in the lock's queue. It is false only if the lock's own fields show
// that none is.
static __always_inline bool may_have_sleepers(__u64 lock, __u32 flags) {
  if (config.locked_down) return true;
  if (flags == LB_MUTEX || flags == LB_RT) return owner_word(lock, flags) & 1;
  if (is_rwsem(flags)) return load_word(lock) & RWSEM_HAS_WAITERS;
  if (flags & LB_PERCPU) return LOAD(struct percpu_rw_semaphore, lock, rss.gp_state) != 0;
  return flags != 0 || LOAD(struct semaphore, lock, count) == 0;
}

// The task that the lock names as its only holder, or 0. A mutex that has been handed to a waiter
// names that waiter even before the waiter has run. Such a waiter does not count as a holder yet.
static __always_inline __u64 sole_owner(__u64 lock, __u32 flags) {
  __u64 word = owner_word(lock, flags);
  __u64 disproof = is_rwsem(flags)     ? RWSEM_READER_OWNED
                   : flags == LB_MUTEX ? MUTEX_AWAITS_PICKUP
                                       : 0;
  return word & disproof ? 0 : word & ~OWNER_FLAGS;
}

static __always_inline void read_owner(struct lb_actor* owner, const struct lb_wait* wait) {
  __u64 task = sole_owner(wait->lock, wait->flags);
  if (task && task != wait->self.task) {
    describe_task(owner, task);
    owner->evidence = LB_BY_OWNER;
  } else {
    owner->cgroup = 0;
  }
}
