// Who a task is, and its stack.
#pragma once

#include "kernel.bpf.h"

// Unwinding costs 2 to 15 us, so each CPU earns one stack a millisecond and can save up 128.
// One that matters little costs more, and only the upper half of the savings.
#define STACK_PRICE (1 * MS)
#define SHORT_WAIT_STACK_PRICE (10 * MS)
#define SHORT_HOLD_STACK_PRICE (50 * MS)
#define STACK_SAVINGS (128 * STACK_PRICE)
#define LONG_ENOUGH_FOR_A_STACK (100 * US)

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
  actor->evidence = LB_BY_OWNER;
}

// The exclusive owner of the lock that `wait` is for, according to the lock itself, or nobody.
static __always_inline void read_owner(struct lb_actor* owner, const struct lb_wait* wait) {
  __u64 word = owner_word(wait->lock, wait->flags);
  __u64 task = word & ~OWNER_FLAGS;
  if (task && task != wait->self.task && !(is_rwsem(wait->flags) && (word & RWSEM_READER_OWNED))) {
    describe_task(owner, task);
  } else {
    owner->cgroup = 0;
  }
}

static __always_inline bool is_same_task(const struct lb_actor* a, const struct lb_actor* b) {
  return a->cgroup && a->cgroup == b->cgroup && a->tid == b->tid;
}

// Leaves the process empty if the memory no longer holds thread `tid`.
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

static __always_inline bool afford_stack(struct lb_cpu* cpu, __u64 now, __u64 price) {
  __u64 spent_until = later(cpu->stack_budget, excess(now, STACK_SAVINGS)) + price;
  if (spent_until + (price > STACK_PRICE ? STACK_SAVINGS / 2 : 0) > now) return false;
  cpu->stack_budget = spent_until;
  return true;
}

static __always_inline struct lb_stack* stack_of(__u32 ticket) {
  return entry_of(&stacks, ticket & config.stack_mask);
}

// Puts the running code's stack in the ring and gives its ticket.
static __always_inline __u32 take_stack(void* tracepoint) {
  __u32 ticket = next_ticket(&tickets.stacks);
  struct lb_stack* stack = stack_of(ticket);
  if (!stack) return 0;
  SHARED(stack->ticket) = 0;
  long bytes = bpf_get_stack(tracepoint, stack->frames, sizeof stack->frames, 0);
  stack->depth = bytes > 0 ? (__u32)bytes / sizeof stack->frames[0] : 0;
  read_process(&stack->process, bpf_get_current_task(), bpf_get_current_task_btf()->pid);
  SHARED(stack->ticket) = ticket;
  return ticket;
}
