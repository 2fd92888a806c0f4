// Decides cheaply, without unwinding its stack, whether a sleeping task may be blocked or is only
// idle, waiting for work.
#pragma once

#include "bpf/probes/holders/freezes.bpf.h"
#include "bpf/probes/kernel/files.bpf.h"
#include "bpf/probes/ledger/clocks.bpf.h"
#include "bpf/probes/sources/sleeps/tables.h"
#include "bpf/probes/sources/sleeps/untimed.bpf.h"

static __always_inline __u32 traits_of_call(__u64 syscall) {
  return syscall < LB_SYSCALLS ? config.call_traits[bounded(syscall, LB_SYSCALLS)] : 0;
}

// Whether the task sleeps interruptibly in a call such as epoll_wait(). Most wake-ups on a host are
// of such tasks, so this reads only the task's first cache line and the number of its system call.
static __always_inline bool seems_to_await_work(struct task_struct* task) {
  return (task->__state & TASK_INTERRUPTIBLE) && !(task->flags & PF_KTHREAD) &&
         (traits_of_call(syscall_in((__u64)task->stack + layout.registers_offset)) &
          LB_AWAITS_WORK);
}

static __always_inline __u32 shortage_of(__u64 task) {
  bool stalled = bpf_core_field_exists(((struct task_struct*)0)->in_memstall) &&
                 BITS(struct task_struct, task, in_memstall);
  return (stalled || POINTER(struct task_struct, task, reclaim_state) ? LB_ON_MEMORY : 0) |
         (BITS(struct task_struct, task, in_iowait) ? LB_ON_IO : 0);
}

// Gives false if the task is certainly not blocked, because it is runnable or is only waiting for
// work. Otherwise it fills `sleep` and gives true. With `with_untimed`, which the agent's scan of
// all tasks sets, it also accepts sleeps that are not timed at their wake-up, such as a write to a
// full pipe: see untimed.bpf.h.
VERIFIED_ONCE int may_be_blocked(struct lb_sleep* sleep, __u64 task, bool with_untimed) {
  if (!sleep) return false;
  __u32 state = LOAD(struct task_struct, task, __state);
  bool deep = is_deep(state);
  if (!deep && !(state & (TASK_INTERRUPTIBLE | TASK_NOLOAD))) return false;
  __u32 flags = LOAD(struct task_struct, task, flags);
  bool kernel = flags & PF_KTHREAD;
  if (!deep && (kernel || ((state & TASK_NOLOAD) && !(flags & PF_EXITING)))) return false;
  // The registers of an exiting task show a call that is over, and those of an io_uring worker are
  // a copy of its creator's. Only the stack can say what either of them waits for.
  bool has_no_call = flags & (PF_KTHREAD | PF_EXITING | PF_IO_WORKER);
  __u64 registers = registers_of(task);
  __u64 syscall = has_no_call ? LB_SYSCALLS : syscall_in(registers);
  __u32 traits = traits_of_call(syscall);
  __u64 storage =
      traits & LB_NAMES_FILE ? storage_of(file_open_as(task, first_argument_in(registers))) : 0;
  bool untimed =
      !deep && (has_no_call || (traits & LB_AWAITS_WORK) || ((traits & LB_NAMES_FILE) && !storage));
  if (untimed && !(with_untimed && (has_no_call || may_wait_for_a_task(task, registers, traits))))
    return false;
  if (is_runnable(task)) return false;
  __u32 shortage = shortage_of(task);
  // A killable sleep inside a fork, for neither memory nor I/O, is a parent that waits for its
  // child after vfork(). That wait is intended, so it does not count as blocked.
  if ((traits & LB_FORKS) && (state & TASK_WAKEKILL) && !shortage) return false;
  __u64 now = bpf_ktime_get_ns();
  sleep->task = task;
  sleep->cgroup = cgroup_at(task);
  sleep->switches = switches_at(task);
  sleep->storage = storage;
  sleep->start = now - time_asleep(task, now);
  sleep->seen_at = now;
  sleep->tid = LOAD(struct task_struct, task, pid);
  sleep->syscall = syscall;
  sleep->sleep_flags = (deep ? LB_DEEPLY : LB_LIGHTLY) | (untimed ? LB_UNTIMED : 0) | shortage;
  sleep->kernel = kernel;
  return true;
}

// Notes a task that is freezing a file system. This is done even if the user's filters exclude the
// task, since tasks that pass the filters may have to wait for the freeze.
static __always_inline void note_if_freezing(const struct lb_sleep* sleep) {
  if ((traits_of_call(sleep->syscall) & LB_CONTROLS_FILE) &&
      (__u32)second_argument_in(registers_of(sleep->task)) == FIFREEZE)
    note_freeze(sleep->storage, sleep->task, sleep->start);
}
