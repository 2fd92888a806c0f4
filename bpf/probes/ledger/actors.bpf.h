// Describes a task, as a waiter or a holder: its cgroup, its ids and its names.
#pragma once

#include "bpf/probes/kernel/tasks.bpf.h"
#include "bpf/probes/ledger/tables.h"

static __always_inline void describe_current(struct lb_actor* actor, struct task_struct* task,
                                             __u32 context) {
  if (context != LB_IN_TASK) {
    *actor = (struct lb_actor){.cgroup = LB_ROOT_CGROUP, .tid = task->pid, .kernel = true};
    return;
  }
  *actor = (struct lb_actor){.task = (__u64)task,
                             .cgroup = cgroup_of(task),
                             .tid = task->pid,
                             .kernel = (task->flags & PF_KTHREAD) != 0};
}

static __always_inline void describe_task(struct lb_actor* actor, __u64 task) {
  actor->task = task;
  actor->tid = LOAD(struct task_struct, task, pid);
  actor->cgroup = cgroup_at(task);
  actor->kernel = is_kernel_thread(task);
  actor->ticket = 0;
  actor->reason = 0;
  actor->others = 0;
}

// Whether `a` and `b` describe the same task. Their cgroups are not compared, since a task can be
// moved to another cgroup while it holds a lock. A cgroup of 0 means "no task", and never matches.
static __always_inline bool is_same_task(const struct lb_actor* a, const struct lb_actor* b) {
  return a->cgroup && b->cgroup && a->tid == b->tid && a->task == b->task;
}

static __always_inline bool is_same_workload(const struct lb_actor* a, const struct lb_actor* b) {
  return a->cgroup == b->cgroup && a->kernel == b->kernel && a->reason == b->reason;
}

// Reads the ids and names of the task at `address`. It leaves `process` empty if that memory no
// longer belongs to thread `tid`, as when the task has exited and its memory has been reused.
VERIFIED_ONCE int read_process(struct lb_process* process, __u64 address, __u32 tid) {
  if (!process) return 0;
  struct task_struct* task = (void*)address;
  __builtin_memset(process, 0, sizeof *process);
  if (!task || BPF_CORE_READ(task, pid) != (int)tid) return 0;
  process->tid = tid;
  process->pid = BPF_CORE_READ(task, tgid);
  bpf_core_read(process->thread_name, LB_NAME_BYTES, &task->comm);
  bpf_probe_read_kernel(process->name, LB_NAME_BYTES, process_name(task));
  return 0;
}

VERIFIED_ONCE int set_example(struct lb_example* example, const struct lb_actor* actor,
                              __u64 weight) {
  if (!example || !actor) return 0;
  example->weight = weight;
  example->ticket = actor->ticket;
  example->evidence = actor->evidence;
  return read_process(&example->process, actor->task, actor->tid);
}
