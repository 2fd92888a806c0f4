// Programs that are attached to nothing. The agent runs them to ask the kernel a question.
#pragma once

#include "blame.bpf.h"
#include "evidence.bpf.h"
#include "rows.bpf.h"
#include "waits.bpf.h"

// Arguments: an address and a size.
SEC("raw_tp")
int lb_peek(__u64* arguments) {
  __u64 size = bounded(arguments[1], LB_PEEK_BYTES + 1);
  return bpf_probe_read_kernel(query.peeked, size, (void*)arguments[0]) == 0;
}

// Notes where this CPU's run queue and the running task are.
SEC("raw_tp")
int lb_locate(__u64* arguments __attribute__((unused))) {
  struct lb_cpu* cpu = entry_of(&cpus, bpf_get_smp_processor_id());
  query.own_task = bpf_get_current_task();
  return find_run_queue(cpu);
}

// Argument: an address. Gives its class in the inspection's row.
struct lb_wait inspected;

SEC("raw_tp")
int lb_classify(__u64* arguments) {
  inspected.lock = arguments[0];
  classify(&inspected);
  fill_key(&query.inspection.row.key, &inspected);
  return 0;
}

static __always_inline bool is_alive(struct task_struct* task, __u32 tid) {
  return BPF_CORE_READ(task, pid) == (int)tid && !BPF_CORE_READ(task, exit_state);
}

VERIFIED_ONCE int state_of(__u64 address, __u32 tid) {
  struct task_struct* task = (void*)address;
  if (!task || !is_alive(task, tid)) return LB_GONE;
  __u32 state = BPF_CORE_READ(task, __state);
  if ((state & TASK_FROZEN) || BPF_CORE_READ_BITFIELD_PROBED(task, frozen)) return LB_FROZEN;
  bool on_cpu = is_on_cpu(task);
  if (!state && !on_cpu && is_throttled(task)) return LB_THROTTLED;
  if ((state || on_cpu) && find_slot(tid) >= 0) return LB_BLOCKED;
  if (BPF_CORE_READ(task, reclaim_state) || (BPF_CORE_READ(task, flags) & PF_MEMALLOC)) {
    return LB_RECLAIM;
  }
  if (on_cpu) return LB_RUNNING;
  if (!state) return LB_PREEMPTED;
  return BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) ? LB_IO : LB_SLEEPING;
}

// A task that has exited, run in user mode, or sleeps while the lock has no sleepers is not
// waiting.
VERIFIED_ONCE int has_lost_its_end(struct lb_wait* wait) {
  if (!wait) return false;
  struct task_struct* task = (void*)wait->self.task;
  if (!task) return false;
  if (BPF_CORE_READ(task, pid) != (int)wait->self.tid) return true;
  __u64 user_time = BPF_CORE_READ(task, utime);
  if (wait->inspected_start != wait->start) {
    wait->inspected_start = wait->start;
    wait->user_time = user_time;
    wait->idle_lock_sightings = 0;
  }
  bool asleep = BPF_CORE_READ(task, __state) && !is_on_cpu(task);
  bool idle_lock = asleep && !may_have_sleepers(wait->lock, wait->flags);
  wait->idle_lock_sightings = idle_lock ? wait->idle_lock_sightings + 1 : 0;
  return user_time != wait->user_time || wait->idle_lock_sightings > 1;
}

VERIFIED_ONCE int is_still_spinning(struct lb_cpu* cpu, const struct lb_wait* wait) {
  if (!cpu || !wait) return false;
  if (!cpu->run_queue || !config.preempt_count_from_rq) return true;
  if (context_in(preempt_count_of(cpu)) < wait->context) return false;
  struct rq* queue = (void*)cpu->run_queue;
  return !wait->self.task || (__u64)BPF_CORE_READ(queue, curr) == wait->self.task;
}

// Who has the lock now. While readers have an rwsem, the last to arrive is only a suspect.
VERIFIED_ONCE int find_holder(struct lb_actor* holder, int history, const struct lb_wait* wait) {
  if (!holder || !wait) return 0;
  read_owner(holder, wait);
  if (holder->cgroup) return 0;
  if (is_rwsem(wait->flags)) {
    __u64 reader = owner_word(wait->lock, wait->flags) & ~OWNER_FLAGS;
    if (!reader || reader == wait->self.task) return 0;
    describe_task(holder, reader);
    holder->evidence = LB_NO_EVIDENCE;
    int state = state_of(reader, holder->tid);
    if (state == LB_GONE || state == LB_BLOCKED) holder->cgroup = 0;
    query.inspection.holder_is_suspect = true;
    return 0;
  }
  // With no owner word, a winner that came after this waiter queued must still have the lock.
  struct lb_lock_set* set = set_with(history);
  if (!set || !(is_spinning_lock(wait->flags) || (wait->flags & LB_PERCPU))) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  if (knows_holder(lock) && lock->since > wait->start) *holder = lock->holder;
  let_go(lock);
  return 0;
}

// Charges the wait's time so far, as lb_end would, but into the inspection.
VERIFIED_ONCE int settle(struct lb_wait* shared, int history, __u64 now) {
  struct lb_blame* blame = &query.inspection.blame;
  if (!shared || inspected.charged >= now) return 0;
  if (__sync_val_compare_and_swap(&shared->charged, inspected.charged, now) != inspected.charged) {
    return 0;
  }
  struct task_struct* task = (void*)inspected.self.task;
  bool awaits_cpu = inspected.woken && !BPF_CORE_READ(task, __state);
  struct period period = {inspected.start, inspected.charged, awaits_cpu ? inspected.mark : now};
  apportion(blame, history_numbered(history), &period, now);
  for (__u32 i = 0; i <= LB_SPANS; i++) {
    set_example(&query.inspection.holders[i], &blame->shares[i].holder, blame->shares[i].whole);
  }
  return 0;
}

// Arguments: a CPU and a context for a spin, or -1 and a slot; then whether to settle the wait.
SEC("raw_tp")
int lb_inspect(__u64* arguments) {
  struct lb_inspection* answer = &query.inspection;
  bool spinning = (__s64)arguments[0] >= 0;
  __u32 slot = arguments[1];
  struct lb_cpu* cpu = entry_of(&cpus, spinning ? arguments[0] : 0);
  if (!cpu) return 0;
  struct lb_wait* shared = spinning ? &cpu->spins[bounded(slot, LB_CONTEXTS)] : wait_in((int)slot);
  if (!shared) return 0;

  __u64 charged = SHARED(shared->charged);
  barrier();
  inspected = *shared;
  bool over = spinning ? !is_still_spinning(cpu, &inspected) : has_lost_its_end(shared);
  if (!charged || SHARED(shared->charged) != charged) return 0;
  if (over) {
    if (__sync_val_compare_and_swap(&shared->charged, charged, 0) != charged) return 0;
    if (inspected.watched) __sync_fetch_and_add(&cpu->lost_waits, 1);
    if (!spinning) free_slot(slot);
    return 0;
  }
  if (!spinning && shared->idle_lock_sightings) return 0;

  if (!inspected.watched) classify(&inspected);
  __u64 now = bpf_ktime_get_ns();
  int history = want_history(inspected.lock, inspected.flags, spinning, now);
  if (owner_word(inspected.lock, inspected.flags)) observe_owner(history, &inspected, now, true);
  struct lb_actor holder = {};
  find_holder(&holder, history, &inspected);
  answer->start = inspected.start;
  answer->holder_state = holder.cgroup ? state_of(holder.task, holder.tid) : LB_GONE;
  describe_wait(&answer->row, &inspected, &holder, now - inspected.start);
  return arguments[2] && inspected.watched ? settle(shared, history, now) : 0;
}

static __always_inline void read_saved_stack(struct task_struct* task) {
  struct lb_stack* stack = &query.task_stack;
  if (task->pid != (int)query.wanted_tid) return;
  long bytes = bpf_get_task_stack(task, stack->frames, sizeof stack->frames, 0);
  stack->depth = bytes > 0 ? (__u32)bytes / sizeof stack->frames[0] : 0;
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

SEC("iter/kmem_cache")
int lb_slab_caches(struct bpf_iter__kmem_cache* iterator) {
  struct kmem_cache* cache = iterator->s;
  if (cache) bpf_seq_write(iterator->meta->seq, (void*)&cache, sizeof(__u64));
  return 0;
}
