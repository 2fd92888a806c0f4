/* The agent puts a mark on a sleep, which tells the wake-up probe how much of that sleep the agent
 * has counted already. Here it does so just as another task wakes the sleeper. If the agent then
 * finds the task still asleep and keeps the mark, the wake-up probe must see that mark. Otherwise
 * the agent and the probe would both count the same time. */
#include "reordering.h"

#define MARKED 1   /* bpf/tracer/sleeps/marks.cpp: std::atomic_ref(tid_in(slot)) = sleep.tid; */
#define UNLOCKED 2 /* bpf/probes/sources/tasks/examination.bpf.h: order_loads(); */

bit marked, pi_lock, awake, waker_saw_mark, waker_done;

/* The waker takes the sleeper's pi_lock, runs the probe, and makes the sleeper runnable. The kernel
 * has a full barrier after it takes pi_lock, and releases pi_lock only after the other two
 * steps. */
active proctype waker() {
  int done;
  do
  STEP(0, 0, pi_lock = 1)
  STEP(1, S(0), waker_saw_mark = marked)
  STEP(2, S(0), awake = 1)
  STEP(3, S(1) | S(2), pi_lock = 0)
  UNTIL_DONE(4)
  od;
  waker_done = 1
}

active proctype agent() {
  int done;
  bit saw_lock, saw_awake;
  do
  STEP(0, 0, marked = 1)
  STEP(1, FENCE(MARKED, S(0)), saw_lock = pi_lock)
  STEP(2, FENCE(MARKED, S(0)) | FENCE(UNLOCKED, S(1)), saw_awake = awake)
  UNTIL_DONE(3)
  od;
  waker_done;
  assert(saw_lock || saw_awake || waker_saw_mark)
}
