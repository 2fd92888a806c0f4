// The table of the kinds of kernel lock, with each kind's name and behaviour. The probes and the
// agent both read it.
#pragma once

// The flags of the contention_begin tracepoint.
enum {
  LB_SPIN = 1,
  LB_READ = 2,
  LB_WRITE = 4,
  LB_RT = 8,
  LB_PERCPU = 16,
  LB_MUTEX = 32,
};

enum {
  LB_ONLY_SPINS = 1,      // the lock's waiters never sleep
  LB_HAS_OWNER_WORD = 2,  // the lock records which task holds it exclusively
  LB_ONE_HOLDER = 4,      // a waiter that gets the lock is its only holder until it unlocks
  LB_HANDS_OVER = 8,      // a spinning waiter gets the lock as soon as it is free
  LB_HAS_MODES = 16,      // taken for reading or writing, and contention_end does not say which
  LB_SHARES = 32,         // the wait is for reading, so several waiters can get the lock at once
  LB_OWNERLESS = 64,      // any task may release it
  LB_NESTS_SLEEPS = 128,  // the waiter can sleep on other locks in the course of this wait
  LB_BY_PRIORITY = 256,   // waiters queue by priority, so the first may not be the oldest
};

// Each row is one kind of lock. The columns are the tracepoint's flags, the name, the mode, the
// struct that the tracepoint's lock address points at, and the traits from the enum above. The
// agent takes the first row whose flags are all set, so a row must come before any row whose flags
// are a subset of its own.
//
// "rwlock-rt" is what PREEMPT_RT kernels use for rwlocks and rwsems. What its writer really holds
// is an rt-mutex inside the lock, and the tracepoints report that rt-mutex as a separate lock. So
// the writer's row lacks LB_ONE_HOLDER, which would make the probes record the writer as the holder
// of the outer lock.
// clang-format off
#define LB_KINDS(KIND) \
  KIND(LB_MUTEX,             "mutex",        "",      "mutex",               LB_HAS_OWNER_WORD | LB_ONE_HOLDER | LB_HANDS_OVER) \
  KIND(LB_PERCPU | LB_READ,  "percpu-rwsem", "read",  "percpu_rw_semaphore", LB_HAS_MODES | LB_NESTS_SLEEPS | LB_SHARES) \
  KIND(LB_PERCPU | LB_WRITE, "percpu-rwsem", "write", "percpu_rw_semaphore", LB_HAS_MODES | LB_NESTS_SLEEPS | LB_ONE_HOLDER) \
  KIND(LB_RT | LB_READ,      "rwlock-rt",    "read",  "rwbase_rt",           LB_HAS_MODES | LB_NESTS_SLEEPS | LB_BY_PRIORITY | LB_SHARES) \
  KIND(LB_RT | LB_WRITE,     "rwlock-rt",    "write", "rwbase_rt",           LB_HAS_MODES | LB_NESTS_SLEEPS | LB_BY_PRIORITY) \
  KIND(LB_RT,                "rt-mutex",     "",      "rt_mutex_base",       LB_HAS_OWNER_WORD | LB_ONE_HOLDER | LB_BY_PRIORITY) \
  KIND(LB_SPIN | LB_READ,    "rwlock",       "read",  "qrwlock",             LB_ONLY_SPINS | LB_HAS_MODES | LB_HANDS_OVER | LB_SHARES) \
  KIND(LB_SPIN | LB_WRITE,   "rwlock",       "write", "qrwlock",             LB_ONLY_SPINS | LB_HAS_MODES | LB_HANDS_OVER | LB_ONE_HOLDER) \
  KIND(LB_SPIN,              "spinlock",     "",      "qspinlock",           LB_ONLY_SPINS | LB_HANDS_OVER | LB_ONE_HOLDER) \
  KIND(LB_READ,              "rwsem",        "read",  "rw_semaphore",        LB_HAS_OWNER_WORD | LB_HAS_MODES | LB_SHARES) \
  KIND(LB_WRITE,             "rwsem",        "write", "rw_semaphore",        LB_HAS_OWNER_WORD | LB_HAS_MODES | LB_ONE_HOLDER) \
  KIND(0,                    "semaphore",    "",      "semaphore",           LB_OWNERLESS)
// clang-format on

// Whether the kind of lock with these flags has all the `wanted` traits. The compiler reduces
// LB_KINDS to one 64-bit constant, in which bit n is set if the kind whose flags are n has those
// traits.
static inline __attribute__((always_inline)) bool kind_has(unsigned flags, unsigned wanted) {
#define LB_BIT_IF_WANTED(own_flags, name, mode, type, traits) \
  | (unsigned long long)(((traits) & wanted) == wanted) << (own_flags)
  return (0 LB_KINDS(LB_BIT_IF_WANTED)) >> (flags & 63) & 1;
}

// Gives the "family" of the lock with these flags, as one bit. Kinds of lock are in one family if
// the same kernel functions unlock them, as for the read and write modes of an rwsem. The
// tracepoint has no flag that means "rwsem", so LB_WRITE is used as that family's bit.
static inline unsigned family_of(unsigned flags) {
  unsigned named = flags & (LB_MUTEX | LB_PERCPU | LB_RT);
  return named ? named : (unsigned)LB_WRITE;
}
