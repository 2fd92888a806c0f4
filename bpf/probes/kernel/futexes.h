// Guesses from the arguments of futex() whether a task is waiting for a user-space mutex, and of
// which kind. The probes and the agent both use this. Only the agent can confirm the guess, by
// reading the mutex from the program's memory.
#pragma once

enum lb_mutex_protocol {
  LB_NO_MUTEX,
  LB_GLIBC_MUTEX,       // the futex word is 2, and the owner's id is in a later field
  LB_OWNER_IN_WORD,     // robust mutexes, and musl's recursive and error-checking ones
  LB_INHERITS_PRIORITY  // the owner's id is in the word too, and the kernel manages the waiters
};

// The kernel's highest thread id.
#define LB_GREATEST_TID (1U << 22)
// This bit of a robust mutex's word says that it has waiters.
#define LB_HAS_WAITERS 0x80000000U

static inline enum lb_mutex_protocol lb_mutex_protocol_of(unsigned operation, unsigned value) {
  enum { WAIT = 0, LOCK_PI = 6, WAIT_BITSET = 9, LOCK_PI2 = 13 };
  unsigned command = operation & 0x7f;
  if (command == LOCK_PI || command == LOCK_PI2) return LB_INHERITS_PRIORITY;
  if (command == WAIT && value == 2) return LB_GLIBC_MUTEX;
  bool has_an_owner = value > LB_HAS_WAITERS && value - LB_HAS_WAITERS <= LB_GREATEST_TID;
  return has_an_owner && (command == WAIT || command == WAIT_BITSET) ? LB_OWNER_IN_WORD
                                                                     : LB_NO_MUTEX;
}
