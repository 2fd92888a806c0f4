// Selects the file for the architecture that the probes are built for, and adds helpers on top of
// it. Each architecture's file defines:
//
//   order_loads(), order_stores()  Earlier loads come before later ones; the same for stores.
//   order_after_load()             Nothing that follows comes before an earlier load.
//   order_before_store()           Nothing that precedes comes after a later store.
//   own_preempt_count()            The preempt count of this CPU.
//   preempt_count_of()             The preempt count of any CPU.
//   syscall_in()                   The number of the system call, given the address of a task's
//                                  saved registers. It is out of range during a page fault.
//   user_place_in()                A hash of the place in the program that made the system call.
//   first_argument_in() and so on  The first four arguments of the system call.
//   stack_pointer_of()             The kernel stack pointer of a task that is not running.
//   PAGE_SHIFT                     The base-2 logarithm of the page size.
//
// tests/models checks that the probes' lock-free code is correct with only the ordering that it
// asks for through these names.
#pragma once

#ifdef LB_ARM64
#include "bpf/probes/arch/arm64.bpf.h"
#else
#include "bpf/probes/arch/x86.bpf.h"
#endif
#include "bpf/probes/kernel/objects.bpf.h"
#include "bpf/probes/kernel/tasks.bpf.h"

// Accesses a word that other CPUs or the agent also use. The compiler must really read or write it,
// but the access is not ordered against any other.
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

// These three atomic operations are full fences: no load or store moves across them in either
// direction. Each gives the old value.
#define fenced_swap(place, value) __sync_lock_test_and_set(&(place), value)
#define fenced_compare_and_swap(place, expected, value) \
  __sync_val_compare_and_swap(&(place), expected, value)
#define fenced_add(place, amount) __sync_fetch_and_add(&(place), amount)

// An atomic addition. Callers must not rely on it to order other loads and stores.
#define shared_add(place, amount) (void)__sync_fetch_and_add(&(place), amount)

// The address of the task's saved user-mode registers, which are at the top of its kernel stack.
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
  // On PREEMPT_RT a softirq can sleep, so the bit that says that one is running is kept in the task
  // instead of in the preempt count.
  if (bpf_core_field_exists(((struct task_struct*)0)->softirq_disable_cnt)) {
    count |= bpf_get_current_task_btf()->softirq_disable_cnt & SERVING_SOFTIRQ;
  }
  return context_in(count);
}
