// Programs that are attached to nothing. The agent runs them to ask the kernel a question.
#pragma once

#include "bpf/probes/kernel/memory_limits.bpf.h"
#include "bpf/probes/ledger/stacks.bpf.h"
#include "bpf/probes/sources/locks/slots.bpf.h"
#include "bpf/probes/sources/sleeps/manner.bpf.h"

struct lb_query query;

// Arguments: an address and a size.
SEC("raw_tp")
int lb_peek(__u64* arguments) {
  __u64 size = bounded(arguments[1], LB_PEEK_BYTES + 1);
  return bpf_probe_read_kernel(query.peeked, size, (void*)arguments[0]) == 0;
}

// Argument: an address. Gives the kernel's own words for it: "name+0x10/0x80 [module]".
SEC("raw_tp")
int lb_name_address(__u64* arguments) {
  static const char kFormat[] = "%pS";
  __u64 address = arguments[0];
  return bpf_snprintf(query.symbol, sizeof query.symbol, kFormat, &address, sizeof address) > 0;
}

// Notes where this CPU's run queue and the running task are.
SEC("raw_tp")
int lb_locate(__u64* arguments __attribute__((unused))) {
  struct lb_cpu* cpu = this_cpu();
  query.own_task = bpf_get_current_task();
  return cpu ? find_run_queue(&cpu->processor) : 0;
}

static __always_inline __u64 lock_of_inode(struct inode* inode) {
  return inode ? (__u64)inode + bpf_core_field_offset(struct inode, i_rwsem) : 0;
}

static __always_inline void find_reach(struct lb_reach* reach, struct task_struct* task) {
  struct mm_struct* memory = BPF_CORE_READ(task, mm);
  __u64 listed = file_open_as(plain_number(task), first_argument_in(registers_of(task)));
  reach->listed_directory = lock_of_inode((void*)inode_of(listed));
  reach->searched_directory = lock_of_inode(BPF_CORE_READ(task, nameidata, path.dentry, d_inode));
  reach->own_memory =
      memory ? (__u64)memory + bpf_core_field_offset(struct mm_struct, mmap_lock) : 0;
}

// False if the task is certainly not blocked.
static __always_inline bool describe_sleeper(struct lb_sleeper* sleeper, struct task_struct* task) {
  __u64 address = plain_number(task);
  if (!may_be_blocked(&sleeper->sleep, task, address)) return false;
  sleeper->asleep_for = time_asleep(address);
  sleeper->stack_from = stack_pointer_of(address);
  sleeper->stack_to = plain_number(registers_of(task));
  return true;
}

// What a task waits for is among the words of its innermost frames.
VERIFIED_ONCE int read_sleepers_words(void) {
  struct lb_sleeper* sleeper = &query.sleeper;
  __u64 size = earlier(excess(sleeper->stack_to, sleeper->stack_from), sizeof query.stack_words);
  bpf_probe_read_kernel(query.stack_words, bounded(size, sizeof query.stack_words + 1),
                        (void*)sleeper->stack_from);
  query.limiting_cgroup = limiting_cgroup(sleeper->sleep.task);
  return 0;
}

// Some unwinders give a running task the frames of its last sleep.
static __always_inline void read_saved_stack(struct task_struct* task) {
  struct lb_stack* stack = &query.task_stack;
  if (task->pid != (int)query.wanted_tid) return;
  __u64 switches = switches_of(task);
  if (is_on_cpu(task)) return;
  long bytes = bpf_get_task_stack(task, stack->frames, sizeof stack->frames, 0);
  find_reach(&query.task_reach, task);
  query.user_registers = plain_number(registers_of(task));
  describe_task(&query.task, plain_number(task));
  if (describe_sleeper(&query.sleeper, task)) read_sleepers_words();
  if (!is_on_cpu(task) && switches_of(task) == switches) stack->depth = depth_of(bytes);
}

// The iterator sees only the agent's pid namespace. The kfunc sees all, and may free the task,
// which is safe here and would not be in a lock's slow path.
SEC("iter/task")
int lb_task_stack(struct bpf_iter__task* iterator) {
  struct task_struct* task = iterator->task;
  if (!task) return 0;
  if (config.task_kfunc) task = bpf_task_from_pid((__s32)query.wanted_tid);
  if (!task) return 0;
  read_saved_stack(task);
  if (config.task_kfunc) bpf_task_release(task);
  return 0;
}

// Lists the tasks that have the wanted lock within reach and are not waiting for it. Most of a
// process's threads sleep until there is work, so for its own memory those are passed over.
SEC("iter/task")
int lb_near_lock(struct bpf_iter__task* iterator) {
  struct task_struct* task = iterator->task;
  if (!task) return 0;
  struct lb_reach reach;
  find_reach(&reach, task);
  __u64 lock = query.wanted_lock, tid = task->pid;
  bool near = reach.listed_directory == lock || reach.searched_directory == lock ||
              (reach.own_memory == lock && !(task->__state & TASK_INTERRUPTIBLE));
  if (near && !waits_for(tid, lock)) bpf_seq_write(iterator->meta->seq, &tid, sizeof tid);
  return 0;
}

SEC("iter/kmem_cache")
int lb_slab_caches(struct bpf_iter__kmem_cache* iterator) {
  struct kmem_cache* cache = iterator->s;
  if (cache) bpf_seq_write(iterator->meta->seq, (void*)&cache, sizeof(__u64));
  return 0;
}
