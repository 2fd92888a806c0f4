// Finds the cgroup whose memory limit is delaying a task.
#pragma once

#include "bpf/probes/kernel/tasks.bpf.h"

static __always_inline bool has_memory_controller(void) {
  return bpf_core_enum_value_exists(enum cgroup_subsys_id, memory_cgrp_id);
}

static __always_inline __u64 memory_cgroup_of(__u64 task) {
  return controller_state_of(task, bpf_core_enum_value(enum cgroup_subsys_id, memory_cgrp_id));
}

static __always_inline bool is_over_high(struct mem_cgroup* group) {
  return (__u64)BPF_CORE_READ(group, memory.usage.counter) > BPF_CORE_READ(group, memory.high) ||
         (__u64)BPF_CORE_READ(group, swap.usage.counter) > BPF_CORE_READ(group, swap.high);
}

// The id of the cgroup whose memory limit is holding the task up, or 0. That is the task's own
// cgroup or an ancestor. If the task is reclaiming memory, its scan_control names the cgroup that
// it reclaims for. Otherwise a limit can only be delaying it if a cgroup is over its memory.high or
// memory.swap.high. Being near memory.max proves nothing, since a cgroup that is full of cached
// files is always near it.
VERIFIED_ONCE __u64 limiting_cgroup(__u64 task) {
  if (!has_memory_controller()) return 0;
  __u64 reclaim = POINTER(struct task_struct, task, reclaim_state);
  __u64 control = reclaim - bpf_core_field_offset(struct scan_control, reclaim_state);
  __u64 target = reclaim ? POINTER(struct scan_control, control, target_mem_cgroup) : 0;
  __u64 group = memory_cgroup_of(task);
  for (__u32 level = 0; group && level < LB_MOST_LEVELS; level++) {
    if (reclaim ? group == target : is_over_high((void*)group)) return cgroup_of_state(group);
    group = POINTER(struct cgroup_subsys_state, group, parent);
  }
  return 0;
}
