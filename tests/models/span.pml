/* A span is one entry of a lock's history: it says who held the lock from one time to another. One
 * CPU replaces a span while a waiter on another CPU reads it. The waiter must never accept a
 * mixture of the old and the new span, because that would blame the wrong holder. */
#include "reordering.h"

#define HIDE 1    /* bpf/probes/holders/spans.bpf.h: order_stores(); */
#define PUBLISH 2 /* bpf/probes/holders/spans.bpf.h: store_release(span->to, to); */
#define START 3   /* bpf/probes/holders/blame.bpf.h: from = load_acquire(shared->from); */
#define SHOWN 4   /* bpf/probes/holders/blame.bpf.h: if (!load_acquire(shared->to)) return 0; */
#define COPIED 5  /* bpf/probes/holders/blame.bpf.h: order_loads(); */
#define STILL 6   /* bpf/probes/holders/blame.bpf.h: if (!load_acquire(shared->to) || SHARED */

byte from = 1, to = 1, holder = 1;

active proctype replacer() {
  int done;
  do
  STEP(0, 0, to = 0)
  STEP(1, FENCE(HIDE, S(0)), from = 2)
  STEP(2, FENCE(HIDE, S(0)), holder = 2)
  STEP(3, S(0) | FENCE(PUBLISH, S(1) | S(2)), to = 2)
  UNTIL_DONE(4)
  od
}

active proctype waiter() {
  int done;
  byte from_before, to_before, span_from, span_to, span_holder, to_after, from_after;
  do
  STEP(0, 0, from_before = from)
  STEP(1, FENCE(START, S(0)), to_before = to)
  STEP(2, S(0) | FENCE(SHOWN, S(1)), span_from = from)
  STEP(3, S(1), span_to = to)
  STEP(4, FENCE(START, S(0)) | FENCE(SHOWN, S(1)), span_holder = holder)
  STEP(5, S(3) | FENCE(COPIED, S(2) | S(4)), to_after = to)
  STEP(6, S(2) | FENCE(COPIED, S(3) | S(4)) | FENCE(STILL, S(5)), from_after = from)
  UNTIL_DONE(7)
  od;
  assert(to_before == 0 || to_after == 0 || from_after != from_before ||
         (span_holder == span_from && span_to == span_from))
}
