// Reads the fields of a task_struct, and hides how they differ between kernel versions.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

#define PF_EXITING 0x4
#define PF_IO_WORKER 0x10
#define PF_MEMALLOC 0x800
#define PF_KTHREAD 0x200000
#define TASK_INTERRUPTIBLE 1
#define TASK_UNINTERRUPTIBLE 2
#define TASK_STOPPED_OR_TRACED 0xc
#define TASK_WAKEKILL 0x100
#define TASK_WAKING 0x200
#define TASK_NOLOAD 0x400
#define TASK_FROZEN 0x8000
#define JOBCTL_TRAP_FREEZE (1 << 23)

// Reads a counter in a task_struct, or gives 0 if this kernel was built without that field.
#define COUNT_OF(task, field)                              \
  (bpf_core_field_exists(((struct task_struct*)0)->field)  \
       ? BPF_CORE_READ((struct task_struct*)(task), field) \
       : 0)

static __always_inline __u64 cgroup_of(struct task_struct* task) {
  return task->cgroups->dfl_cgrp->kn->id;
}

static __always_inline __u64 cgroup_at(__u64 task) {
  if (config.direct_loads) return cgroup_of(CAST(struct task_struct, task));
  return BPF_CORE_READ((struct task_struct*)task, cgroups, dfl_cgrp, kn, id);
}

// Reading another task's `flags` is slow, because that task writes the same cache line at every
// system call. So `worker_private` is tested first: it is null for ordinary tasks.
static __always_inline bool is_kernel_thread(__u64 task) {
  return LOAD(struct task_struct, task, worker_private) &&
         (LOAD(struct task_struct, task, flags) & PF_KTHREAD);
}

static __always_inline const void* process_name(struct task_struct* task) {
  struct task_struct* leader = task ? BPF_CORE_READ(task, group_leader) : 0;
  return leader ? leader->comm : 0;
}

// The field `on_cpu` is an int on Linux 6.x and a byte on 7.3, so it is read with BITS().
static __always_inline bool is_on_cpu(__u64 task) {
  return BITS(struct task_struct, task, on_cpu);
}

// Whether the task is running or waiting for a CPU. `__state` cannot tell, since a task can be
// preempted after it has set a sleeping state. `on_rq` is not enough either: from Linux 6.12 a task
// that is really asleep can stay in its run queue, with `sched_delayed` set.
static __always_inline bool is_runnable(__u64 task) {
  if (is_on_cpu(task)) return true;
  if (!BITS(struct task_struct, task, on_rq)) return false;
  return !bpf_core_field_exists(((struct task_struct*)0)->se.sched_delayed) ||
         !LOAD(struct task_struct, task, se.sched_delayed);
}

static __always_inline __u64 cpu_delay_of(struct task_struct* task) {
  return bpf_core_field_exists(task->sched_info.run_delay) ? task->sched_info.run_delay : 0;
}

// Whether the task is in a sleeping state. Waking a task in any other state fires no tracepoint.
static __always_inline bool can_be_woken(__u64 task) {
  return LOAD(struct task_struct, task, __state) & (TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE);
}

// Whether this is the state of a "deep" sleep, which no ordinary signal ends (state D in ps). Idle
// kernel threads and frozen tasks do not count.
static __always_inline bool is_deep(__u32 state) {
  return (state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD | TASK_FROZEN)) == TASK_UNINTERRUPTIBLE;
}

// When the task last got a CPU, by the scheduler's clock, or 0 if the kernel does not record that.
static __always_inline __u64 last_arrival_of(__u64 task) {
  if (!bpf_core_field_exists(((struct task_struct*)0)->sched_info.last_arrival)) return 0;
  return LOAD(struct task_struct, task, sched_info.last_arrival);
}

// The task's count of context switches, which grows each time that the task leaves a CPU. If two
// readings are equal and the task is not on a CPU, it has not run between them.
static __always_inline __u64 switches_of(struct task_struct* task) {
  return task->nvcsw + task->nivcsw;
}

static __always_inline __u64 switches_at(__u64 task) {
  return LOAD(struct task_struct, task, nvcsw) + LOAD(struct task_struct, task, nivcsw);
}

// Whether the freezer of cgroup v1 or v2 has paused the task, or has told it to pause.
static __always_inline bool is_paused(struct task_struct* task) {
  return (BPF_CORE_READ(task, __state) & TASK_FROZEN) ||
         (BPF_CORE_READ(task, jobctl) & JOBCTL_TRAP_FREEZE);
}

// Whether the task has been killed or is exiting. Any fatal signal leaves SIGKILL pending.
static __always_inline bool is_ending(struct task_struct* task) {
  enum { SIGKILL_BIT = 1 << 8 };
  return (BPF_CORE_READ(task, flags) & PF_EXITING) ||
         (BPF_CORE_READ(task, pending.signal.sig[0]) & SIGKILL_BIT);
}

// Whether the task is reclaiming memory or is stalled for lack of it. PF_MEMALLOC is ignored for
// kernel threads, since some of them always have it set. The kernel sets `in_memstall` only while
// pressure stall information (PSI) is switched on.
static __always_inline bool is_short_of_memory(struct task_struct* task) {
  if (BPF_CORE_READ(task, reclaim_state)) return true;
  if ((BPF_CORE_READ(task, flags) & (PF_MEMALLOC | PF_KTHREAD)) == PF_MEMALLOC) return true;
  return bpf_core_field_exists(task->in_memstall) &&
         BPF_CORE_READ_BITFIELD_PROBED(task, in_memstall) &&
         !BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait);
}

// Whether a CPU quota is keeping the task from running. This is always false from Linux 6.18, where
// a task is throttled only on its way back to user mode, and so never with a lock held.
static __always_inline bool is_throttled(struct task_struct* task) {
  if (bpf_core_field_exists(task->throttled)) return false;
  if (!bpf_core_field_exists(((struct cfs_rq*)0)->throttle_count)) return false;
  return BPF_CORE_READ(task, se.cfs_rq, throttle_count) > 0;
}

// Whether the task is "parked". From Linux 6.18 a throttled task is taken out of its CPU's run
// queue and kept in a separate list.
static __always_inline bool is_parked(__u64 task) {
  return bpf_core_field_exists(((struct task_struct*)0)->throttled) &&
         LOAD(struct task_struct, task, throttled);
}

// The address of one cgroup controller's state for the task, such as its mem_cgroup. It is 0 if
// that controller is mounted as cgroup v1, whose cgroup ids do not match the v2 ids that we report.
static __always_inline __u64 controller_state_of(__u64 task, __u64 controller) {
  __u64 states =
      POINTER(struct task_struct, task, cgroups) + bpf_core_field_offset(struct css_set, subsys);
  struct cgroup_subsys_state* state = (void*)load_word(states + controller * sizeof(void*));
  return BPF_CORE_READ(state, cgroup, root, hierarchy_id) ? 0 : (__u64)state;
}

static __always_inline __u64 cgroup_of_state(__u64 state) {
  return BPF_CORE_READ((struct cgroup_subsys_state*)state, cgroup, kn, id);
}

static __always_inline bool is_alive(struct task_struct* task, __u32 tid) {
  return BPF_CORE_READ(task, pid) == (int)tid && !BPF_CORE_READ(task, exit_state);
}

// Finds this CPU's run queue by following pointers from the running task. That needs no symbol, so
// it works even where /proc/kallsyms hides addresses.
VERIFIED_ONCE int find_run_queue(struct lb_processor* processor) {
  struct task_struct* task = (void*)bpf_get_current_task();
  if (!processor || !bpf_core_field_exists(task->se.cfs_rq)) return 0;
  struct rq* queue = BPF_CORE_READ(task, se.cfs_rq, rq);
  if (BPF_CORE_READ(queue, cpu) == (int)bpf_get_smp_processor_id())
    processor->run_queue = (__u64)queue;
  return 0;
}
