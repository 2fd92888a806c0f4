// Everything that depends on the kernel's version or configuration.
#pragma once

#include "maps.bpf.h"

extern void* bpf_rdonly_cast(const void* object, __u32 type) __ksym __weak;  // 6.2
extern struct task_struct* bpf_task_from_pid(__s32 tid) __ksym __weak;       // 6.2
extern void bpf_task_release(struct task_struct* task) __ksym __weak;        // 6.2
extern struct kmem_cache* bpf_get_kmem_cache(__u64 address) __ksym __weak;   // 6.13

#define CAST(type, address) \
  ((type*)bpf_rdonly_cast((void*)(address), bpf_core_type_id_kernel(type)))

// A field of the struct at a plain address, or 0 if it cannot be read. From 6.2 this is one
// instruction; before, a helper call.
#define LOAD(type, address, field) \
  (config.direct_loads ? CAST(type, address)->field : BPF_CORE_READ((type*)(address), field))

#define PAGE_SHIFT 12
#define SERVING_SOFTIRQ 0x100
#define PF_MEMALLOC 0x800
#define PF_KTHREAD 0x200000
#define TASK_FROZEN 0x8000

struct page___with_head {
  unsigned long compound_head;
} __attribute__((preserve_access_index));

struct dentry___with_d_u {
  union {
    struct hlist_node d_alias;
  } d_u;
} __attribute__((preserve_access_index));

// A direct load needs a type, so these borrow structs whose first field has the wanted size.
static __always_inline __u64 load_word(__u64 address) {
  return LOAD(struct load_weight, address, weight);
}

static __always_inline __u32 load_int(__u64 address) {
  return LOAD(struct rcu_sync, address, gp_state);
}

static __always_inline __u64 cgroup_of(struct task_struct* task) {
  return task->cgroups->dfl_cgrp->kn->id;
}

static __always_inline __u64 cgroup_at(__u64 task) {
  if (config.direct_loads) return cgroup_of(CAST(struct task_struct, task));
  return BPF_CORE_READ((struct task_struct*)task, cgroups, dfl_cgrp, kn, id);
}

// A task writes the cache line of its flags at every system call, so look there last.
static __always_inline bool is_kernel_thread(__u64 task) {
  return LOAD(struct task_struct, task, worker_private) &&
         (LOAD(struct task_struct, task, flags) & PF_KTHREAD);
}

static __always_inline const void* process_name(struct task_struct* task) {
  struct task_struct* leader = task ? BPF_CORE_READ(task, group_leader) : 0;
  return leader ? leader->comm : 0;
}

// An int on 6.x and a byte on 7.3.
static __always_inline bool is_on_cpu(struct task_struct* task) {
  return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu);
}

static __always_inline __u64 cpu_delay_of(struct task_struct* task) {
  return bpf_core_field_exists(task->sched_info.run_delay) ? task->sched_info.run_delay : 0;
}

// Per-CPU variables lie at fixed distances from the run queue, which needs no symbol to find.
VERIFIED_ONCE int find_run_queue(struct lb_cpu* cpu) {
  struct task_struct* task = (void*)bpf_get_current_task();
  if (!cpu || !bpf_core_field_exists(task->se.cfs_rq)) return 0;
  struct rq* queue = BPF_CORE_READ(task, se.cfs_rq, rq);
  if (BPF_CORE_READ(queue, cpu) == (int)bpf_get_smp_processor_id()) cpu->run_queue = (__u64)queue;
  return 0;
}

static __always_inline __u32 preempt_count_of(struct lb_cpu* cpu) {
  return cpu->run_queue ? load_int(cpu->run_queue + config.preempt_count_from_rq) : 0;
}

static __always_inline __u32 context_in(__u32 preempt_count) {
  if (preempt_count & config.nmi_mask) return LB_IN_NMI;
  if (preempt_count & config.hardirq_mask) return LB_IN_HARDIRQ;
  return preempt_count & SERVING_SOFTIRQ ? LB_IN_SOFTIRQ : LB_IN_TASK;
}

static __always_inline __u32 current_context(struct lb_cpu* cpu) {
  if (!config.preempt_count_from_rq) return LB_IN_TASK;
  if (!cpu->run_queue) find_run_queue(cpu);
  __u32 count = preempt_count_of(cpu);
  // PREEMPT_RT counts softirqs in the task, since they can sleep there.
  if (bpf_core_field_exists(((struct task_struct*)0)->softirq_disable_cnt)) {
    count |= bpf_get_current_task_btf()->softirq_disable_cnt & SERVING_SOFTIRQ;
  }
  return context_in(count);
}

// From 6.18 a task is only throttled on its way back to user mode, never with a lock held.
static __always_inline bool is_throttled(struct task_struct* task) {
  if (bpf_core_field_exists(task->throttled)) return false;
  if (!bpf_core_field_exists(((struct cfs_rq*)0)->throttle_count)) return false;
  return BPF_CORE_READ(task, se.cfs_rq, throttle_count) > 0;
}

// A tail page holds its head's address, or on some kernels, such as 7.3, a mask that gives it.
static __always_inline __u64 head_page(__u64 page) {
  __u64 link =
      load_word(page + (bpf_core_field_exists(((struct page*)0)->compound_info)
                            ? bpf_core_field_offset(struct page, compound_info)
                            : bpf_core_field_offset(struct page___with_head, compound_head)));
  if (!(link & 1)) return page;
  return link >> 32 == 0xffffffff ? page & link : link - 1;
}

// A page flag until 6.9 and a page type from 6.12. In between, no page is taken for a slab.
static __always_inline bool is_slab(__u64 page) {
  if (bpf_core_enum_value_exists(enum pageflags, PG_slab)) {
    return load_word(page) >> bpf_core_enum_value(enum pageflags, PG_slab) & 1;
  }
  __u32 type = LOAD(struct page, page, page_type);
  if (bpf_core_enum_value_exists(enum pagetype, PGTY_slab)) {
    return type >> 24 == bpf_core_enum_value(enum pagetype, PGTY_slab);
  }
  return false;
}

static __always_inline struct dentry* dentry_of_alias(struct hlist_node* alias) {
  if (bpf_core_field_exists(((struct dentry*)0)->d_alias)) {
    return (void*)alias - bpf_core_field_offset(struct dentry, d_alias);
  }
  return (void*)alias - bpf_core_field_offset(struct dentry___with_d_u, d_u.d_alias);
}

static __always_inline bool is_spinning_lock(__u32 flags) {
  return (flags & (LB_SPIN | LB_MUTEX)) == LB_SPIN;
}

static __always_inline bool is_rwsem(__u32 flags) {
  return flags == LB_READ || flags == LB_WRITE;
}

#define RWSEM_READER_OWNED 1
#define RWSEM_HAS_WAITERS 2
#define OWNER_FLAGS 7ULL

// A task's address with flags in its low bits, or 0 for a kind of lock that records no owner.
// PREEMPT_RT has neither of the first two fields, and never reports those kinds.
static __always_inline __u64 owner_word(__u64 lock, __u32 flags) {
  if (flags == LB_MUTEX && bpf_core_field_exists(((struct mutex*)0)->owner)) {
    return load_word(lock + bpf_core_field_offset(struct mutex, owner));
  }
  if (is_rwsem(flags) && bpf_core_field_exists(((struct rw_semaphore*)0)->owner)) {
    return load_word(lock + bpf_core_field_offset(struct rw_semaphore, owner));
  }
  return flags == LB_RT ? load_word(lock + bpf_core_field_offset(struct rt_mutex_base, owner)) : 0;
}

static __always_inline bool has_spinner(__u64 mutex) {
  return !bpf_core_field_exists(((struct mutex*)0)->osq) ||
         load_int(mutex + bpf_core_field_offset(struct mutex, osq));
}

static __always_inline bool mutex_has_queue(__u64 mutex) {
  return (owner_word(mutex, LB_MUTEX) & 1) || has_spinner(mutex);
}

static __always_inline bool spinlock_has_queue(__u64 spinlock) {
  return load_int(spinlock) >> 8 != 0;
}

// False only where the lock itself shows that nobody sleeps on it.
static __always_inline bool may_have_sleepers(__u64 lock, __u32 flags) {
  if (flags == LB_MUTEX || flags == LB_RT) return owner_word(lock, flags) & 1;
  if (is_rwsem(flags)) return load_word(lock) & RWSEM_HAS_WAITERS;
  if (flags & LB_PERCPU) return LOAD(struct percpu_rw_semaphore, lock, rss.gp_state) != 0;
  return flags != 0 || LOAD(struct semaphore, lock, count) == 0;
}
