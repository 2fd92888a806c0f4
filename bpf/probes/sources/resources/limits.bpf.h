// Programs that the agent runs to read the memory and I/O limits of a task's cgroup and its
// ancestors.
#pragma once

#include "bpf/probes/kernel/memory_limits.bpf.h"
#include "bpf/probes/sources/questions.bpf.h"

#define MOST_DISKS_OF_A_CGROUP 64
#define MOST_IO_POLICIES 6

static __always_inline __u64 count_of_event(__u64 group, __u64 event) {
  return load_word(group + bpf_core_field_offset(struct mem_cgroup, memory_events_local) +
                   event * sizeof(long));
}

// Adds up a cgroup's refaults of anonymous pages, which are counted at `address`, and of file
// pages, which are counted in the next word. A refault is a page being read in again after
// eviction.
static __always_inline __u64 both_refaults_at(__u64 address) {
  return load_word(address) + load_word(address + sizeof(long));
}

// Adds a cgroup's count of refaults on CPU `number` to query.memory_limits, and gives whether there
// is such a CPU. The count is found from the CPU's run queue, since the distance between two
// per-CPU variables is the same on every CPU.
VERIFIED_ONCE int add_refaults_on(__u32 number, __u64 from_run_queue) {
  struct lb_cpu* cpu = entry_of(&cpus, number);
  if (cpu && cpu->processor.run_queue)
    query.memory_limits.refaults += both_refaults_at(cpu->processor.run_queue + from_run_queue);
  return cpu != 0;
}

// Adds up the cgroup's per-CPU counts of refaults, which are always current. The kernel's own total
// can be many seconds old, so it is used only if the per-CPU counts cannot be found.
static __always_inline void count_refaults(__u64 group, __u64 index, __u64 run_queue_symbol) {
  query.memory_limits.refaults = 0;
  if (!run_queue_symbol) {
    query.memory_limits.refaults =
        both_refaults_at(POINTER(struct mem_cgroup, group, vmstats) +
                         bpf_core_field_offset(struct memcg_vmstats, state) + index * sizeof(long));
    return;
  }
  __u64 counts = POINTER(struct mem_cgroup, group, vmstats_percpu) +
                 bpf_core_field_offset(struct memcg_vmstats_percpu, state) + index * sizeof(long);
  for (__u32 cpu = 0; cpu < LB_MAX_CPUS; cpu++) {
    if (!add_refaults_on(cpu, counts - run_queue_symbol)) break;
  }
}

// Fills query.memory_limits for a thread's memory cgroup and its ancestors. The arguments are the
// thread's id, the index of the count of anonymous refaults in a memory cgroup's array of
// statistics, and the address of the per-CPU symbol `runqueues`, or 0 if that is not known.
SEC("raw_tp")
int lb_read_memory_limits(__u64* arguments) {
  if (!has_memory_controller()) return false;
  __u64 task = task_with_id(arguments[0]), group = task ? memory_cgroup_of(task) : 0;
  if (!group) return false;
  struct lb_memory_limits* found = &query.memory_limits;
  found->cgroup = cgroup_at(task);
  count_refaults(group, arguments[1], arguments[2]);
  for (__u32 level = 0; group && level < LB_MOST_LEVELS; level++) {
    found->levels[level] = (struct lb_memory_level){
        cgroup_of_state(group),
        LOAD(struct mem_cgroup, group, memory.usage.counter),
        LOAD(struct mem_cgroup, group, memory.high),
        LOAD(struct mem_cgroup, group, memory.max),
        count_of_event(group, bpf_core_enum_value(enum memcg_memory_event, MEMCG_HIGH)),
        count_of_event(group, bpf_core_enum_value(enum memcg_memory_event, MEMCG_MAX))};
    found->count = level + 1;
    group = POINTER(struct cgroup_subsys_state, group, parent);
  }
  return true;
}

// Gives the state for io.max (a throtl_grp) of one cgroup on one disk, or 0. `share` is the address
// of the blkcg_gq for that cgroup and disk, which has a slot for each I/O policy. Which slot is for
// io.max varies, so the right one is recognised by its pointer to the disk's own throttling state.
VERIFIED_ONCE __u64 throttling_state_in(__u64 share) {
  if (!bpf_core_type_exists(struct throtl_grp)) return 0;
  __u64 of_disk = (__u64)BPF_CORE_READ((struct blkcg_gq*)share, q, td);
  for (__u32 slot = 0; of_disk && slot < MOST_IO_POLICIES; slot++) {
    __u64 state =
        load_word(share + bpf_core_field_offset(struct blkcg_gq, pd) + slot * sizeof(void*));
    if (state && POINTER(struct throtl_grp, state, td) == of_disk) return state;
  }
  return 0;
}

// The address of an io.max limit. `field` is an array whose first half is for reads and whose
// second half is for writes. On Linux 6.1 each half has two values, and the second is that of
// io.max.
#define PLACE_OF_LIMIT(state, field, of_writes, type)          \
  ((state) + bpf_core_field_offset(struct throtl_grp, field) + \
   bpf_core_field_size(struct throtl_grp, field) / 2 * (1 + (of_writes)) - sizeof(type))

// Whether requests are queued behind an io.max limit of this cgroup on this disk. If so,
// query.io_limit describes the limit.
VERIFIED_ONCE int is_holding_back(__u64 share, bool of_writes) {
  __u64 state = throttling_state_in(share);
  if (!state || !bpf_core_type_exists(struct throtl_grp)) return false;
  __u64 queued = state + bpf_core_field_offset(struct throtl_grp, service_queue.queued) +
                 (of_writes ? bpf_core_type_size(struct list_head) : 0);
  if (load_word(queued) == queued) return false;
  struct blkcg_gq* typed = (void*)share;
  struct gendisk* disk = BPF_CORE_READ(typed, q, disk);
  struct lb_io_limit* limit = &query.io_limit;
  *limit = (struct lb_io_limit){cgroup_of_state((__u64)BPF_CORE_READ(typed, blkcg)),
                                (__u64)BPF_CORE_READ(disk, bdi),
                                load_word(PLACE_OF_LIMIT(state, bps, of_writes, __u64)),
                                load_int(PLACE_OF_LIMIT(state, iops, of_writes, __u32)),
                                BPF_CORE_READ(disk, major),
                                BPF_CORE_READ(disk, first_minor)};
  // A throttled request also passes through the queues of its cgroup's ancestors, even those with
  // no limit. So a queued request counts only if this cgroup has a limit.
  return limit->bytes_a_second != ~0ULL || limit->requests_a_second != ~0U;
}

VERIFIED_ONCE int holds_back_on_any_disk(__u64 group, bool of_writes) {
  if (!bpf_core_type_exists(struct throtl_grp)) return false;
  __u64 node = POINTER(struct blkcg, group, blkg_list.first);
  for (__u32 i = 0; node && i < MOST_DISKS_OF_A_CGROUP; i++) {
    if (is_holding_back(node - bpf_core_field_offset(struct blkcg_gq, blkcg_node), of_writes))
      return true;
    node = load_word(node);
  }
  return false;
}

// Looks for an io.max limit that is holding requests back, in a task's cgroup or an ancestor, and
// describes it in query.io_limit. The arguments are the task's address, and whether to look at
// writes rather than at reads.
SEC("raw_tp")
int lb_find_io_limit(__u64* arguments) {
  if (!bpf_core_enum_value_exists(enum cgroup_subsys_id, io_cgrp_id)) return false;
  __u64 group =
      controller_state_of(arguments[0], bpf_core_enum_value(enum cgroup_subsys_id, io_cgrp_id));
  for (__u32 level = 0; group && level < LB_MOST_LEVELS; level++) {
    if (holds_back_on_any_disk(group, arguments[1] != 0)) return true;
    group = POINTER(struct cgroup_subsys_state, group, parent);
  }
  return false;
}
