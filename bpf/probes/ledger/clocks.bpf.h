// Finds out when a task went to sleep. No probe runs at that moment, but the scheduler notes the
// time by its own clock. The agent keeps measuring how far that clock is behind the probes' clock.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"

struct lb_clocks clocks;

static __always_inline __u64 to_scheduler_time(__u64 now) {
  const struct lb_clock_lag* known = &clocks.readings[bounded(SHARED(clocks.latest) % 2, 2)];
  return now - known->lag - ((__s64)(now - known->at) * known->growth >> LB_GROWTH_SHIFT);
}

static __always_inline __u64 run_queue_of(__u64 task) {
  if (!bpf_core_field_exists(((struct task_struct*)0)->se.cfs_rq)) return 0;
  return POINTER(struct cfs_rq, POINTER(struct task_struct, task, se.cfs_rq), rq);
}

// When the task last ran, by the scheduler's clock, or 0 if that is not known.
static __always_inline __u64 last_ran_at(__u64 task) {
  __u64 queue = run_queue_of(task), task_time = LOAD(struct task_struct, task, se.exec_start);
  if (!queue) return 0;
  // From Linux 6.12 the scheduler clears `exec_start` if it moves a sleeping task that is still in
  // a run queue. In that case, take the time when the task last got a CPU, and add how long it ran.
  if (!task_time) {
    __u64 arrival = last_arrival_of(task);
    return !arrival ? 0
                    : arrival + excess(LOAD(struct task_struct, task, se.sum_exec_runtime),
                                       LOAD(struct task_struct, task, se.prev_sum_exec_runtime));
  }
  // `exec_start` is by `clock_task`, which leaves out time spent in interrupts or stolen by a
  // hypervisor. Adding the difference between the two clocks converts it to `clock`. `clock_task`
  // is read first, so that an update between the two reads can only make the sleep seem shorter.
  __u64 task_clock = LOAD(struct rq, queue, clock_task);
  order_loads();
  return task_time + excess(LOAD(struct rq, queue, clock), task_clock);
}

// How long a task that is not runnable has been asleep, or 0 if that is not known.
static __always_inline __u64 time_asleep(__u64 task, __u64 now) {
  __u64 last_ran = SHARED(clocks.attached_at) ? last_ran_at(task) : 0;
  return last_ran ? earlier(excess(to_scheduler_time(now), last_ran), now - 1) : 0;
}
