// Lists who runs on a CPU and who is waiting for it. The agent runs these programs itself, from any
// CPU, so no probe is attached to the scheduler and the listed CPU is not interrupted.
//
// The lists are read without their lock. A task that moves meanwhile can end the walk early or be
// listed twice. Real-time tasks are in other lists, so they are seen only while they run.
#pragma once

#include "bpf/probes/sources/locks/opening.bpf.h"
#include "bpf/probes/sources/questions.bpf.h"
#include "bpf/probes/sources/resources/parking.bpf.h"

struct lb_run_queue listing;

// The innermost task group above the task that has used up its quota on this CPU, or 0.
VERIFIED_ONCE __u64 limiting_group_of(__u64 task) {
  if (!bpf_core_field_exists(((struct cfs_rq*)0)->throttle_count)) return 0;
  __u64 entity = task + bpf_core_field_offset(struct task_struct, se);
  for (__u32 level = 0; entity && level < LB_MOST_LEVELS; level++) {
    __u64 queue = POINTER(struct sched_entity, entity, cfs_rq);
    if (!LOAD(struct cfs_rq, queue, throttle_count)) break;
    if (BITS(struct cfs_rq, queue, throttled)) return POINTER(struct cfs_rq, queue, tg);
    entity = POINTER(struct sched_entity, entity, parent);
  }
  return 0;
}

static __always_inline bool is_in_a_lock_wait(__u32 tid) {
  struct lb_wait* wait = wait_in(find_slot(tid));
  return wait && SHARED(wait->charged);
}

VERIFIED_ONCE int describe_runnable(struct lb_runnable* found, __u64 task) {
  if (!found) return 0;
  found->task = task;
  found->tid = LOAD(struct task_struct, task, pid);
  found->cgroup = cgroup_at(task);
  found->cfs_rq = POINTER(struct task_struct, task, se.cfs_rq);
  found->task_group = POINTER(struct cfs_rq, found->cfs_rq, tg);
  found->limiting_group = limiting_group_of(task);
  found->last_ran = LOAD(struct task_struct, task, se.exec_start);
  found->allowed_cpus = LOAD(struct task_struct, task, nr_cpus_allowed);
  found->kernel = is_kernel_thread(task);
  found->is_counted = found->tid && !found->kernel && other_task_passes_filters(task) &&
                      !is_in_a_lock_wait(found->tid);
  return 0;
}

// Takes one step through the kernel's list of tasks at listing.next, and adds that task to
// listing.waiting if it is waiting for a CPU. Gives whether there may be more tasks.
VERIFIED_ONCE int list_next_task(bool of_parked_tasks) {
  __u64 node = listing.next, task = node - bpf_core_field_offset(struct task_struct, se.group_node);
  if (of_parked_tasks && bpf_core_field_exists(((struct task_struct*)0)->throttle_node))
    task = node - bpf_core_field_offset(struct task_struct, throttle_node);
  if (!node || node == listing.head) return false;
  // A task that has just been moved would lead the walk into the list of another CPU.
  __u64 owner = of_parked_tasks ? POINTER(struct task_struct, task, se.cfs_rq) : run_queue_of(task);
  if (owner != listing.owner) return false;
  listing.next = load_word(node);
  if (of_parked_tasks ? is_parked(task) : is_runnable(task) && task != listing.running.task)
    describe_runnable(&listing.waiting[bounded(listing.count++, LB_MOST_LISTED)], task);
  return listing.next != node;
}

static __always_inline int list_tasks(__u64 owner, __u64 head, bool of_parked_tasks) {
  listing.owner = owner;
  listing.head = head;
  listing.next = load_word(head);
  listing.count = 0;
  for (__u32 i = 0; i < LB_MOST_LISTED; i++) {
    if (!list_next_task(of_parked_tasks)) break;
  }
  return true;
}

// Fills `listing` with the task that runs on a CPU and those that wait for it. The argument is the
// CPU's number.
SEC("raw_tp")
int lb_list_run_queue(__u64* arguments) {
  struct lb_cpu* cpu = entry_of(&cpus, arguments[0]);
  __u64 queue = cpu ? cpu->processor.run_queue : 0;
  if (!queue || !bpf_core_field_exists(((struct task_struct*)0)->se.cfs_rq)) return false;
  __u64 running = POINTER(struct rq, queue, curr);
  describe_runnable(&listing.running, running);
  listing.is_own_cpu = running == bpf_get_current_task();
  if (bpf_core_field_exists(((struct rq*)0)->prev_steal_time))
    listing.stolen_ns = LOAD(struct rq, queue, prev_steal_time);
  return list_tasks(queue, queue + bpf_core_field_offset(struct rq, cfs_tasks), false);
}

// Fills `listing` with the throttled tasks that one cfs_rq keeps out of the run queue: see
// parking.bpf.h. The arguments are the addresses of the cfs_rq and of a task. If the first is 0,
// the task's present cfs_rq is used.
SEC("raw_tp")
int lb_list_parked(__u64* arguments) {
  __u64 given = arguments[0], task = arguments[1];
  if (!parks_throttled_tasks()) return false;
  __u64 queue = given ? given : POINTER(struct task_struct, task, se.cfs_rq);
  return list_tasks(queue, queue + bpf_core_field_offset(struct cfs_rq, throttled_limbo_list),
                    true);
}

// Puts a task group's cgroup, parent, CPU weight and quota in query.task_group. The argument is the
// address of the struct task_group.
SEC("raw_tp")
int lb_describe_task_group(__u64* arguments) {
  if (!bpf_core_field_exists(((struct task_group*)0)->shares)) return false;
  struct task_group* group = (void*)arguments[0];
  struct lb_task_group* found = &query.task_group;
  // A group made by the scheduler's autogroup feature has no cgroup. A group under cgroup v1 has
  // one, but its id does not match the v2 ids that we report. In both cases found->cgroup is 0.
  bool is_in_v1 = BPF_CORE_READ(group, css.cgroup, root, hierarchy_id);
  *found = (struct lb_task_group){.cgroup = is_in_v1 ? 0 : cgroup_of_state((__u64)group),
                                  .parent = (__u64)BPF_CORE_READ(group, parent),
                                  .shares = BPF_CORE_READ(group, shares)};
  if (bpf_core_field_exists(group->cfs_bandwidth.quota)) {
    found->quota_ns = BPF_CORE_READ(group, cfs_bandwidth.quota);
    found->period_ns = BPF_CORE_READ(group, cfs_bandwidth.period);
  }
  return true;
}
