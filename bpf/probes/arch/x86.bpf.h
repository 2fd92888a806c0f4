// All that the probes assume of x86-64. arch.bpf.h says what each name must do.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

// x86 does not reorder a load with other loads, or a store with other stores, so these macros only
// have to stop the compiler from reordering.

#define order_loads() barrier()
#define order_stores() barrier()
#define order_after_load() barrier()
#define order_before_store() barrier()

// The preempt count and the run queue are both per-CPU variables, so the distance between them is
// the same on every CPU.
static __always_inline __u32 preempt_count_of(const struct lb_processor* processor) {
  return processor->run_queue ? load_int(processor->run_queue + config.preempt_count_from_rq) : 0;
}

static __always_inline __u32 own_preempt_count(const struct lb_processor* processor) {
  return preempt_count_of(processor);
}

#define PAGE_SHIFT 12

struct pt_regs {
  unsigned long di;
  unsigned long si;
  unsigned long orig_ax;
  unsigned long ip;
  unsigned long sp;
  unsigned long dx;
  unsigned long r10;
} __attribute__((preserve_access_index));

static __always_inline __u64 syscall_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, orig_ax);
}

static __always_inline __u64 first_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, di);
}

static __always_inline __u64 second_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, si);
}

static __always_inline __u64 third_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, dx);
}

static __always_inline __u64 fourth_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, r10);
}

static __always_inline __u64 user_place_in(__u64 registers) {
  return mix(LOAD(struct pt_regs, registers, ip), LOAD(struct pt_regs, registers, sp));
}

struct thread_struct {
  unsigned long sp;
} __attribute__((preserve_access_index));

struct task_struct___x86 {
  struct thread_struct thread;
} __attribute__((preserve_access_index));

static __always_inline __u64 stack_pointer_of(__u64 task) {
  return BPF_CORE_READ((struct task_struct___x86*)task, thread.sp);
}
