// Decides whether a waiter passes the user's filters on cgroups, processes, threads and CPUs.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"

// A cache of whether each cgroup passes the filters. An entry is the cgroup's id times two, plus
// one if it passes. The answer cannot change, since a cgroup keeps its parents for life.
#define VERDICTS 1024
__u64 verdicts[VERDICTS] LB_CACHE_LINE;

static __always_inline bool lists(const volatile struct lb_id_list* list, __u64 id) {
  for (__u32 i = 0; i < LB_FILTER_VALUES && i < list->count; i++) {
    if (list->ids[i] == id) return true;
  }
  return false;
}

struct lb_path_ids path_ids;

VERIFIED_ONCE int is_at_a_path(__u64 id, bool excluded) {
  __u64 count = excluded ? config.excluded_paths.count : config.paths.count;
  const __u64* ids = excluded ? path_ids.excluded : path_ids.included;
  for (__u32 i = 0; i < LB_FILTER_VALUES && i < count; i++) {
    if (SHARED(ids[i]) == id) return true;
  }
  return false;
}

enum { INCLUDED = 1, EXCLUDED = 2 };

VERIFIED_ONCE int mentions_of_cgroup(__u64 id) {
  if (lists(&config.excluded_cgroups, id) || is_at_a_path(id, true)) return EXCLUDED;
  return lists(&config.cgroups, id) || is_at_a_path(id, false) ? INCLUDED : 0;
}

static __always_inline bool accepts(int mentions) {
  return !(mentions & EXCLUDED) && (mentions || !(config.cgroups.count + config.paths.count));
}

VERIFIED_ONCE int judge_current_cgroup(__u64 id) {
  int mentions = 0;
  for (int level = 0; level < LB_FILTER_DEPTH; level++) {
    __u64 ancestor = bpf_get_current_ancestor_cgroup_id(level);
    if (!ancestor) break;
    mentions |= mentions_of_cgroup(ancestor);
  }
  // Only cache the result if the task is still in cgroup `id`. If it was moved during the loop, the
  // ancestors may have been those of another cgroup.
  if (bpf_get_current_cgroup_id() == id) {
    SHARED(verdicts[id % VERDICTS]) = id * 2 + accepts(mentions);
  }
  return accepts(mentions);
}

VERIFIED_ONCE int lists_task(__u32 pid, __u32 tid) {
  return (!config.pids.count || lists(&config.pids, pid)) &&
         (!config.tids.count || lists(&config.tids, tid));
}

static __always_inline bool lists_cpu(__u32 cpu) {
  return config.cpus[cpu % LB_MAX_CPUS / 8] >> (cpu % 8) & 1;
}

static __always_inline bool passes_filters(struct task_struct* task, __u32 context) {
  if (config.filter_cpus && !lists_cpu(bpf_get_smp_processor_id())) return false;
  if (config.filter_tasks) {
    if (context != LB_IN_TASK || !lists_task(task->tgid, task->pid)) return false;
  }
  if (!config.filter_cgroups) return true;
  if (context != LB_IN_TASK) return accepts(mentions_of_cgroup(LB_ROOT_CGROUP));
  __u64 id = cgroup_of(task);
  __u64 verdict = SHARED(verdicts[id % VERDICTS]);
  return verdict / 2 == id ? verdict % 2 == 1 : judge_current_cgroup(id) != 0;
}

#define DEEPEST_CGROUP 64

VERIFIED_ONCE int judge_cgroup(__u64 address) {
  struct cgroup* cgroup = (void*)address;
  __u64 id = BPF_CORE_READ(cgroup, kn, id);
  int mentions = 0;
  for (int level = 0; cgroup && level < DEEPEST_CGROUP; level++) {
    mentions |= mentions_of_cgroup(BPF_CORE_READ(cgroup, kn, id));
    cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
  }
  SHARED(verdicts[id % VERDICTS]) = id * 2 + accepts(mentions);
  return accepts(mentions);
}

// Like passes_filters(), for a task that need not be the running one. The CPU filter is applied to
// the CPU that the task last ran on.
static __always_inline bool other_task_passes_filters(__u64 task) {
  if (config.filter_cpus && !lists_cpu(LOAD(struct task_struct, task, wake_cpu))) return false;
  if (config.filter_tasks &&
      !lists_task(LOAD(struct task_struct, task, tgid), LOAD(struct task_struct, task, pid)))
    return false;
  if (!config.filter_cgroups) return true;
  __u64 id = cgroup_at(task), verdict = SHARED(verdicts[id % VERDICTS]);
  if (verdict / 2 == id) return verdict % 2 == 1;
  return judge_cgroup(
      POINTER(struct css_set, POINTER(struct task_struct, task, cgroups), dfl_cgrp));
}
