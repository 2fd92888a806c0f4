// The architecture that the probes are built for, and what is built on it. Each has a file with:
//
//   order_loads(), order_stores()  Earlier loads come before later ones; the same for stores.
//   order_after_load()             Nothing that follows comes before an earlier load.
//   order_before_store()           Nothing that precedes comes after a later store.
//   own_preempt_count()            This CPU's, and preempt_count_of() another's.
//   syscall_in()                   From the address of saved registers. Out of range in a fault.
//   user_place_in()                It differs for each place in a program that a call comes from.
//   first_argument_in() to fourth_argument_in(), PAGE_SHIFT
//   stack_pointer_of()             A task's that is not running.
//
// tests/models checks that the probes' protocols need no more ordering than they ask for.
#pragma once

#ifdef LB_ARM64
#include "bpf/probes/arch/arm64.bpf.h"
#else
#include "bpf/probes/arch/x86.bpf.h"
#endif
#include "bpf/probes/kernel/objects.bpf.h"
#include "bpf/probes/kernel/tasks.bpf.h"

// A word that other CPUs or the agent also use. It says nothing of order.
#define SHARED(place) (*(volatile typeof(place)*)&(place))

#define load_acquire(place)               \
  ({                                      \
    typeof(place) loaded = SHARED(place); \
    order_after_load();                   \
    loaded;                               \
  })

#define store_release(place, value) \
  ({                                \
    order_before_store();           \
    SHARED(place) = (value);        \
  })

// Nothing moves across these three, either way. Each gives the old value.
#define fenced_swap(place, value) __sync_lock_test_and_set(&(place), value)
#define fenced_compare_and_swap(place, expected, value) \
  __sync_val_compare_and_swap(&(place), expected, value)
#define fenced_add(place, amount) __sync_fetch_and_add(&(place), amount)

// Loses no update, and says nothing of order.
#define shared_add(place, amount) (void)__sync_fetch_and_add(&(place), amount)

// The address of what the task had in user mode. That lies at the far end of its kernel stack.
static __always_inline __u64 registers_of(__u64 task) {
  return POINTER(struct task_struct, task, stack) + layout.registers_offset;
}

#define SERVING_SOFTIRQ 0x100

static __always_inline __u32 context_in(__u32 preempt_count) {
  if (preempt_count & config.nmi_mask) return LB_IN_NMI;
  if (preempt_count & config.hardirq_mask) return LB_IN_HARDIRQ;
  return preempt_count & SERVING_SOFTIRQ ? LB_IN_SOFTIRQ : LB_IN_TASK;
}

static __always_inline __u32 current_context(struct lb_processor* processor) {
  if (!config.preempt_count_from_rq) return LB_IN_TASK;
  if (!processor->run_queue) find_run_queue(processor);
  __u32 count = own_preempt_count(processor);
  // PREEMPT_RT counts softirqs in the task, since they can sleep there.
  if (bpf_core_field_exists(((struct task_struct*)0)->softirq_disable_cnt)) {
    count |= bpf_get_current_task_btf()->softirq_disable_cnt & SERVING_SOFTIRQ;
  }
  return context_in(count);
}
