// Programs that the agent runs on demand to learn about one task.
#pragma once

#include "bpf/probes/holders/current.bpf.h"
#include "bpf/probes/kernel/memory_limits.bpf.h"
#include "bpf/probes/sources/locks/opening.bpf.h"
#include "bpf/probes/sources/questions.bpf.h"

// Whether the task is asleep and nobody has begun to wake it. A waker holds the task's pi_lock from
// before sched_waking until it has changed the task's state. So if this gives true, the tracepoint
// of the task's next wake-up has not run yet.
static __always_inline bool is_asleep(__u64 task) {
  if (load_int(task + bpf_core_field_offset(struct task_struct, pi_lock))) return false;
  order_loads();
  return (can_be_woken(task) || (LOAD(struct task_struct, task, __state) & TASK_FROZEN)) &&
         !is_runnable(task);
}

// A hash of the task's system call, of the place in its program that made the call, and of counters
// that grow as the task makes progress. It stays the same while the task is stuck in one call.
static __always_inline __u64 fingerprint_of_call(__u64 task, __u64 file_calls) {
  __u64 registers = registers_of(task);
  __u64 call =
      mix(mix(mix(user_place_in(registers), syscall_in(registers)), first_argument_in(registers)),
          second_argument_in(registers));
  return mix(call, file_calls + COUNT_OF(task, utime) + COUNT_OF(task, min_flt) +
                       COUNT_OF(task, maj_flt) + COUNT_OF(task, ioac.read_bytes) +
                       COUNT_OF(task, ioac.write_bytes));
}

// Fills query.facts with a task's state and counters. The argument is the task's address.
SEC("raw_tp")
int lb_describe(__u64* arguments) {
  struct lb_task_facts* facts = &query.facts;
  __u64 task = arguments[0];
  describe_task(&facts->actor, task);
  read_process(&facts->process, task, facts->actor.tid);
  facts->state = state_of(task, facts->actor.tid, find_slot(facts->actor.tid) >= 0);
  facts->is_asleep = is_asleep(task);
  facts->is_asleep_deeply = is_deep(LOAD(struct task_struct, task, __state));
  facts->is_frozen = (LOAD(struct task_struct, task, __state) & TASK_FROZEN) != 0;
  facts->is_on_cpu = is_on_cpu(task);
  order_loads();
  facts->switches = switches_at(task);
  facts->file_calls = COUNT_OF(task, ioac.syscr) + COUNT_OF(task, ioac.syscw);
  facts->file_bytes = COUNT_OF(task, ioac.rchar) + COUNT_OF(task, ioac.wchar);
  facts->busy_ns = COUNT_OF(task, se.sum_exec_runtime) + COUNT_OF(task, sched_info.run_delay);
  facts->call = facts->state == LB_GONE ? 0 : fingerprint_of_call(task, facts->file_calls);
  facts->threads = BPF_CORE_READ((struct task_struct*)task, signal, nr_threads);
  facts->voluntary_switches = LOAD(struct task_struct, task, nvcsw);
  __u64 now = bpf_ktime_get_ns();
  facts->asleep_since = is_runnable(task) ? 0 : now - time_asleep(task, now);
  facts->syscall = facts->state == LB_GONE ? LB_SYSCALLS : syscall_in(registers_of(task));
  facts->first_argument = facts->state == LB_GONE ? 0 : first_argument_in(registers_of(task));
  facts->is_ending = is_ending((void*)task);
  facts->is_told_to_pause = is_paused((void*)task);
  return 0;
}

// Puts the address of a thread's task_struct, or 0, in query.found_address. The first argument is
// the radix tree of a pid namespace's ids, or 0 for the host's. The second is the thread's id in
// that namespace.
SEC("raw_tp")
int lb_find_task(__u64* arguments) {
  __u64 tree = arguments[0];
  query.found_address = task_in_tree(tree ? tree : layout.thread_tree, arguments[1]);
  return true;
}

static __always_inline __u64 lock_of_inode(struct inode* inode) {
  return inode ? (__u64)inode + bpf_core_field_offset(struct inode, i_rwsem) : 0;
}

VERIFIED_ONCE int find_reach(struct lb_reach* reach, __u64 address) {
  if (!reach) return 0;
  struct task_struct* task = (void*)address;
  __u64 memory = POINTER(struct task_struct, address, mm);
  __u64 listed = file_open_as(address, first_argument_in(registers_of(address)));
  reach->listed_directory = lock_of_inode((void*)inode_of(listed));
  reach->searched_directory = lock_of_inode(BPF_CORE_READ(task, nameidata, path.dentry, d_inode));
  reach->own_memory = memory ? memory + bpf_core_field_offset(struct mm_struct, mmap_lock) : 0;
  return 0;
}

VERIFIED_ONCE int find_call_objects(struct lb_call_objects* objects, __u64 address) {
  if (!objects) return 0;
  struct task_struct* task = (void*)address;
  __u64 registers = registers_of(address);
  objects->files[0] = file_open_as(address, first_argument_in(registers));
  objects->files[1] = file_open_as(address, second_argument_in(registers));
  objects->files[2] = file_open_as(address, third_argument_in(registers));
  objects->searched_mount = (__u64)BPF_CORE_READ(task, nameidata, path.mnt);
  objects->searched_name = BPF_CORE_READ(task, nameidata, last.hash_len);
  return 0;
}

// Fills `sleeper` with the task's sleep and the bounds of its kernel stack. Gives false instead if
// the task is certainly not blocked.
static __always_inline bool describe_sleeper(struct lb_sleeper* sleeper, __u64 task) {
  if (!may_be_blocked(&sleeper->sleep, task, true)) return false;
  sleeper->stack_from = stack_pointer_of(task);
  sleeper->stack_to = registers_of(task);
  return true;
}

// Argument: a thread's id on the host. Puts a description of the thread in `query`, except for its
// unwound stack, which lb_task_stack adds. Gives false if the thread is gone or is on a CPU.
SEC("raw_tp")
int lb_examine(__u64* arguments) {
  __u64 task = task_with_id(arguments[0]);
  if (!task) return false;
  query.switches = switches_at(task);
  order_loads();
  if (is_on_cpu(task)) return false;
  describe_task(&query.task, task);
  find_reach(&query.task_reach, task);
  find_call_objects(&query.call_objects, task);
  query.user_registers = registers_of(task);
  struct lb_sleeper* sleeper = &query.sleeper;
  if (!describe_sleeper(sleeper, task)) return true;
  // Copy the raw words of the innermost stack frames. The agent searches them for the address of
  // what the task waits for, such as a page or a request.
  __u64 size = earlier(excess(sleeper->stack_to, sleeper->stack_from), sizeof query.stack_words);
  bpf_probe_read_kernel(query.stack_words, bounded(size, sizeof query.stack_words + 1),
                        (void*)sleeper->stack_from);
  query.limiting_cgroup = limiting_cgroup(task);
  return true;
}

// Unwinds the task that lb_examine has read. The iterator sees only tasks in the agent's pid
// namespace, so bpf_task_from_pid(), which sees all tasks, is used where the kernel has it.
// Releasing that reference may free the task. That is safe here, but would not be in a lock's slow
// path.
SEC("iter/task")
int lb_task_stack(struct bpf_iter__task* iterator) {
  struct task_struct* task = iterator->task;
  if (!task) return 0;
  if (config.task_kfunc) task = bpf_task_from_pid((__s32)query.task.tid);
  if (!task) return 0;
  struct lb_stack* stack = &query.task_stack;
  if (task->pid == (int)query.task.tid)
    stack->depth = depth_of(bpf_get_task_stack(task, stack->frames, sizeof stack->frames, 0));
  if (config.task_kfunc) bpf_task_release(task);
  return 0;
}

// Starts to track a lock wait that is not in the table `waits`, such as one that began before the
// probes were attached. It opens a wait for query.sleeper as if that task began to wait now, and on
// success stores that time in the sleeper's `start`. Arguments: the lock's address and the wait's
// flags.
SEC("raw_tp")
int lb_adopt(__u64* arguments) {
  struct lb_sleep* sleep = &query.sleeper.sleep;
  __u64 task = sleep->task;
  __u32 flags = arguments[1];
  if (!is_asleep(task) || switches_at(task) != sleep->switches) return false;
  struct lb_wait* wait = wait_in(claim_slot(sleep->tid, sleep->cgroup));
  if (!wait) return false;
  describe_task(&wait->self, task);
  wait->callers = 0;
  wait->cpu_delay = COUNT_OF(task, sched_info.run_delay);
  open_wait(wait, arguments[0], flags, LB_IN_TASK,
            query.sleeper.watched && (config.kinds >> (flags & 63) & 1));
  sleep->start = wait->start;
  return true;
}

SEC("raw_tp")
int lb_check_thaws(__u64* arguments __attribute__((unused))) {
  for (__u32 i = 0; i < LB_FREEZES; i++) forget_if_thawed(i);
  return 0;
}
