// From Linux 6.18 a throttled task leaves its CPU's run queue, and is "parked" in a list of its
// task group's cfs_rq for that CPU. The run queue has no pointer to such a cfs_rq (a "parking
// place"), so these have to be searched for.
#pragma once

#include "bpf/probes/kernel/tasks.bpf.h"
#include "bpf/probes/sources/resources/tables.h"

#define MOST_TASK_GROUPS 2048

struct lb_parking_places parking_places;

static __always_inline bool parks_throttled_tasks(void) {
  return bpf_core_field_exists(((struct cfs_rq*)0)->throttled_limbo_list);
}

static __always_inline void note_parking_place(__u64 cfs_rq) {
  __u64 place = parking_places.count++ % LB_MOST_PARKING_PLACES;
  parking_places.cfs_rqs[bounded(place, LB_MOST_PARKING_PLACES)] = cfs_rq;
}

// If the task group at this list node has throttled queues, this adds the first of those cfs_rqs to
// `parking_places`, for the agent to look for throttled tasks in. Gives the next node in the list
// of task groups.
VERIFIED_ONCE __u64 search_task_group(__u64 node) {
  if (!parks_throttled_tasks()) return 0;
  __u64 group = node - bpf_core_field_offset(struct task_group, list);
  __u64 throttled =
      group + bpf_core_field_offset(struct task_group, cfs_bandwidth.throttled_cfs_rq);
  __u64 first = load_word(throttled);
  __u64 queue = first - bpf_core_field_offset(struct cfs_rq, throttled_list);
  // The walk also passes the head of the list of task groups, which is not inside a task group. The
  // check of `tg` rules that node out.
  if (first && first != throttled && POINTER(struct cfs_rq, queue, tg) == group)
    note_parking_place(queue);
  return load_word(node);
}

// Finds throttled cfs_rqs by going once round the kernel's list of all task groups, starting from
// the agent's own. This is far quicker than lb_scan, which visits every task. But it finds only the
// queues of groups that have a quota themselves. lb_scan is still needed for throttled tasks in the
// child groups of those.
SEC("raw_tp")
int lb_find_parking_places(__u64* arguments __attribute__((unused))) {
  if (!parks_throttled_tasks()) return 0;
  __u64 own_queue = POINTER(struct task_struct, bpf_get_current_task(), se.cfs_rq);
  __u64 start =
      POINTER(struct cfs_rq, own_queue, tg) + bpf_core_field_offset(struct task_group, list);
  __u64 node = start;
  for (__u32 i = 0; i < MOST_TASK_GROUPS; i++) {
    node = search_task_group(node);
    if (!node || node == start) break;
  }
  return 0;
}
