/* Each probe has two tables of rows on each CPU, and `half` says which one it adds waits to. The
 * agent switches `half` and empties the old table, just as the probe adds a wait. That wait must be
 * counted exactly once. `writes` is odd while the probe is writing. */
#include "reordering.h"

#define OPEN 1   /* bpf/probes/sources/locks/slots.bpf.h: fenced_swap(wait->charged, 0); */
#define CLOSE 2  /* bpf/probes/ledger/rows.bpf.h: store_release(lane->writes, lane->writes + 1); */
#define SWITCH 3 /* bpf/tracer/row_drain.cpp: .half).store(1 - half); */
#define IDLE 4   /* bpf/tracer/row_drain.cpp: std::atomic_ref(lane_numbered(lane).writes).load(); */

byte writes, half, taken, finished;
byte count[2] = {1, 0};

active proctype probe() {
  int done;
  byte table, old;
  do
  STEP(0, 0, writes = 1)
  STEP(1, FENCE(OPEN, S(0)), table = half)
  STEP(2, S(1), old = count[table])
  STEP(3, S(2), count[table] = old + 1)
  STEP(4, S(0) | FENCE(CLOSE, S(3)), writes = 2)
  UNTIL_DONE(5)
  od;
  finished++
}

active proctype agent() {
  int done;
  byte seen, row;
  do
  STEP(0, 0, half = 1)
  STEP(1, FENCE(SWITCH, S(0)), seen = writes)
  STEP(2, FENCE(SWITCH, S(0)) | FENCE(IDLE, S(1)), row = count[0])
  STEP(3, S(1) | S(2), if :: seen % 2 == 0 -> taken = row; count[0] = 0 :: else fi)
  UNTIL_DONE(4)
  od;
  finished++;
  finished == 2;
  assert(taken + count[0] + count[1] == 2)
}
