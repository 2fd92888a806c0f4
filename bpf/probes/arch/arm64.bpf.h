// All that the probes assume of arm64. arch.bpf.h says what each name must do.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

// arm64 reorders loads and stores, and on most kernels BPF has no fence instruction. An atomic
// exchange acts as a full fence, so this function exchanges a local variable, which no other CPU
// uses.
static __always_inline void full_fence(void) {
  __u64 word = 0, *place = &word;
  barrier_var(place);
  __sync_lock_test_and_set(place, 0);
  barrier();
}

#define order_loads() full_fence()
#define order_stores() full_fence()
#define order_after_load() full_fence()
#define order_before_store() full_fence()

struct thread_info {
  __u64 preempt_count;  // the upper half only says whether to reschedule
} __attribute__((preserve_access_index));

struct cpu_context {
  unsigned long sp;
} __attribute__((preserve_access_index));

struct thread_struct {
  struct cpu_context cpu_context;
} __attribute__((preserve_access_index));

struct task_struct___arm64 {
  struct thread_info thread_info;
  struct thread_struct thread;
} __attribute__((preserve_access_index));

// On arm64 the preempt count is kept in the task that is running on the CPU.
static __always_inline __u32 preempt_count_of(const struct lb_processor* processor) {
  if (!processor->run_queue) return 0;
  __u64 task = load_word(processor->run_queue + config.preempt_count_from_rq);
  return BPF_CORE_READ((struct task_struct___arm64*)task, thread_info.preempt_count);
}

static __always_inline __u32 own_preempt_count(const struct lb_processor* processor
                                               __attribute__((unused))) {
  return ((struct task_struct___arm64*)bpf_get_current_task_btf())->thread_info.preempt_count;
}

#define PAGE_SHIFT (config.page_shift & 31)

struct pt_regs {
  __u64 regs[31];
  __u64 sp;
  __u64 pc;
  __u64 orig_x0;
  __s32 syscallno;
} __attribute__((preserve_access_index));

static __always_inline __u64 syscall_in(__u64 registers) {
  return (__u32)LOAD(struct pt_regs, registers, syscallno);
}

static __always_inline __u64 first_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, orig_x0);
}

static __always_inline __u64 second_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, regs[1]);
}

static __always_inline __u64 third_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, regs[2]);
}

static __always_inline __u64 fourth_argument_in(__u64 registers) {
  return LOAD(struct pt_regs, registers, regs[3]);
}

static __always_inline __u64 user_place_in(__u64 registers) {
  return mix(LOAD(struct pt_regs, registers, pc), LOAD(struct pt_regs, registers, sp));
}

static __always_inline __u64 stack_pointer_of(__u64 task) {
  return BPF_CORE_READ((struct task_struct___arm64*)task, thread.cpu_context.sp);
}
