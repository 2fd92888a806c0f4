/* A probe overwrites an entry of a ring buffer while the agent copies that entry. The entry's
 * ticket is its sequence number, or 0 while it is being written. If the agent reads the same
 * non-zero ticket before and after copying, both fields of its copy must belong to that ticket. */
#include "reordering.h"

#define HIDE 1    /* bpf/probes/ledger/ring.bpf.h: order_stores(); */
#define PUBLISH 2 /* bpf/probes/ledger/ring.bpf.h: store_release(*(__u32*)entry, ticket); */
#define BEGIN 3   /* bpf/tracer/ring.h: std::atomic_ref(entry.ticket).load() != ticket */
#define RECHECK 4 /* bpf/tracer/ring.h: std::atomic_thread_fence(std::memory_order_acquire); */

byte ticket = 1, first = 1, second = 1;

active proctype probe() {
  int done;
  do
  STEP(0, 0, ticket = 0)
  STEP(1, FENCE(HIDE, S(0)), first = 2)
  STEP(2, FENCE(HIDE, S(0)), second = 2)
  STEP(3, S(0) | FENCE(PUBLISH, S(1) | S(2)), ticket = 2)
  UNTIL_DONE(4)
  od
}

active proctype agent() {
  int done;
  byte before, one, other, after;
  do
  STEP(0, 0, before = ticket)
  STEP(1, FENCE(BEGIN, S(0)), one = first)
  STEP(2, FENCE(BEGIN, S(0)), other = second)
  STEP(3, S(0) | FENCE(RECHECK, S(1) | S(2)), after = ticket)
  UNTIL_DONE(4)
  od;
  assert(before == 0 || before != after || (one == before && other == before))
}
