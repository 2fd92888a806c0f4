/* A wait for a lock begins and ends, and the next wait reuses its slot in the table of waits.
 * Meanwhile the agent reads the slot, and counts the time waited so far. The agent must never
 * accept a mixture of the two waits, and no time may be counted twice. */
#include "reordering.h"

#define OPEN 1   /* bpf/probes/sources/locks/opening.bpf.h: store_release(wait->charged, now); */
#define CLOSE 2  /* bpf/probes/sources/locks/slots.bpf.h: fenced_swap(wait->charged, 0); */
#define LOOK 3   /* bpf/probes/sources/locks/inspection.bpf.h: load_acquire(shared->charged); */
#define COPIED 4 /* bpf/probes/sources/locks/inspection.bpf.h: order_loads(); */
#define SETTLE 5 /* bpf/probes/sources/locks/inspection.bpf.h: fenced_compare_and_swap(shared->charged, inspected.charged, now) */

/* The first wait lasts from time 10 to 14, and the second from 20 to 24. The agent counts the first
 * 2 units of whichever wait it finds. `charged` is the time up to which the slot's wait has been
 * counted, or 0 while the slot is free. */
byte charged, waiter, total, finished;

active proctype waiters() {
  int done;
  do
  STEP(0, 0, waiter = 1)
  STEP(1, FENCE(OPEN, S(0)), charged = 10)
  STEP(2, S(1), total = total + 14 - charged; charged = 0)
  STEP(3, S(0) | FENCE(CLOSE, S(2)), waiter = 2)
  STEP(4, S(2) | FENCE(OPEN, S(3)), charged = 20)
  STEP(5, S(4), total = total + 24 - charged; charged = 0)
  UNTIL_DONE(6)
  od;
  finished++
}

active proctype agent() {
  int done;
  byte before, who, after;
  do
  STEP(0, 0, before = charged)
  STEP(1, FENCE(LOOK, S(0)), who = waiter)
  STEP(2, S(0) | FENCE(COPIED, S(1)), after = charged)
  UNTIL_DONE(3)
  od;
  if
  :: before != 0 && after == before ->
     assert(who == before / 10);
     d_step {
       if
       :: charged == before || WITHOUT == SETTLE -> charged = before + 2; total = total + 2
       :: else
       fi
     }
  :: else
  fi;
  finished++;
  finished == 2;
  assert(total == 8)
}
