// The programs that the agent runs to inspect a wait for a lock while that wait is in progress.
#pragma once

#include "bpf/probes/holders/current.bpf.h"
#include "bpf/probes/sources/locks/closing.bpf.h"
#include "bpf/probes/sources/questions.bpf.h"

// lb_inspect works on a copy of the wait, since the real wait may end meanwhile.
struct lb_wait inspected;
struct lb_period inspected_period;

// Finds the slab cache that a lock lies in, and its offset in the slab object, and puts them in the
// key of query.inspection.row. The argument is the lock's address.
SEC("raw_tp")
int lb_classify(__u64* arguments) {
  inspected.lock = arguments[0];
  classify(&inspected);
  fill_key(&query.inspection.row.key, &inspected);
  return 0;
}

// Whether the wait is really over, though the probe on contention_end did not run for it. That is
// so if the task has exited, has run in user mode, or was asleep at two inspections in a row while
// the lock had no sleepers.
VERIFIED_ONCE int has_lost_its_end(struct lb_wait* wait) {
  if (!wait) return false;
  struct task_struct* task = (void*)wait->self.task;
  if (!task || config.locked_down) return false;
  if (BPF_CORE_READ(task, pid) != (int)wait->self.tid) return true;
  __u64 user_time = BPF_CORE_READ(task, utime);
  if (wait->inspected_start != wait->start) {
    wait->inspected_start = wait->start;
    wait->user_time = user_time;
    wait->idle_lock_sightings = 0;
  }
  bool asleep = BPF_CORE_READ(task, __state) && !is_on_cpu(wait->self.task);
  bool idle_lock = asleep && !may_have_sleepers(wait->lock, wait->flags);
  wait->idle_lock_sightings = idle_lock ? wait->idle_lock_sightings + 1 : 0;
  return user_time != wait->user_time || wait->idle_lock_sightings > 1;
}

VERIFIED_ONCE int is_still_spinning(struct lb_cpu* cpu, const struct lb_wait* wait) {
  if (!cpu || !wait) return false;
  if (!cpu->processor.run_queue || !config.preempt_count_from_rq) return true;
  if (context_in(preempt_count_of(&cpu->processor)) < wait->context) return false;
  struct rq* queue = (void*)cpu->processor.run_queue;
  return !wait->self.task || (__u64)BPF_CORE_READ(queue, curr) == wait->self.task;
}

// Copies the wait into `inspected`. Gives false if the wait is over, or may be. If the wait is over
// but the probe on contention_end did not run for it, it is dropped here, and is counted as lost.
static __always_inline bool copy_if_going_on(struct lb_cpu* cpu, struct lb_wait* shared,
                                             bool spinning, __u32 slot) {
  __u64 charged = load_acquire(shared->charged);
  inspected = *shared;
  bool over = spinning ? !is_still_spinning(cpu, &inspected) : has_lost_its_end(shared);
  order_loads();
  if (!charged || SHARED(shared->charged) != charged) return false;
  if (!over) return spinning || !shared->idle_lock_sightings;
  if (fenced_compare_and_swap(shared->charged, charged, 0) != charged) return false;
  if (inspected.watched) shared_add(cpu->account.lost_waits, 1);
  if (!spinning) free_slot(slot);
  return false;
}

// Corrects lock->next, the record of a first waiter that has been woken and has not run yet. It can
// be wrong in two ways. If the end of that task's wait was missed, the record would stay for ever.
// And the inspected waiter may be such a task without being recorded, if it was woken while
// recording was paused or while another CPU was writing the lock's history.
VERIFIED_ONCE int check_next(int history, __u64 now) {
  struct lb_lock* lock = claim_history(history, inspected.lock, 0);
  if (!lock) return 0;
  if (awaits_next(lock) && !waits_for(lock->next.tid, inspected.lock)) {
    next_has_run(lock, now, false);
    lock->next_is_writer = false;
  }
  if (!awaits_next(lock) && awaits_cpu(&inspected)) expect_next(lock, &inspected, inspected.mark);
  let_go(lock);
  return 0;
}

// Counts an rwsem's readers, and records those that are proved to hold it in the lock's history.
// Some kernels clear a reader from the rwsem's owner field when it unlocks
// (config.readers_sign_out). On those, a reader that the field still names is a proved holder.
VERIFIED_ONCE int look_at_readers(int history, __u64 now) {
  struct lb_readers* readers = &query.readers;
  struct lb_actor last = {};
  query.inspection.readers = readers_of(inspected.lock, inspected.flags);
  if (!query.inspection.readers) readers->count = 0;
  if (query.inspection.readers && config.readers_sign_out && find_last_reader(&last, &inspected)) {
    if (!readers->count) readers->seen_at = now;
    if (!waits_for(last.tid, inspected.lock)) add_reader(readers, &last);
  }
  confirm_readers(history, &inspected, readers);
  query.inspection.proved_readers = readers->count;
  return 0;
}

VERIFIED_ONCE int describe_present(int history, __u64 now) {
  struct lb_inspection* answer = &query.inspection;
  struct lb_actor holder = {};
  find_holder(&holder, history, &inspected, &query.readers, now);
  bool blocked = holder.reason != LB_QUEUE && find_slot(holder.tid) >= 0;
  answer->start = inspected.start;
  answer->holder_state = holder.cgroup ? state_of(holder.task, holder.tid, blocked) : LB_GONE;
  return describe_wait(&answer->row, &inspected, &holder, now - inspected.start);
}

// Counts the time so far of a wait that is still going on, and divides it among the lock's holders.
// It moves `charged` up to now, so that the end of the wait does not count that time again. The
// result goes to the agent in query.inspection, instead of into rows.
VERIFIED_ONCE int settle(struct lb_wait* shared, int history, __u64 now) {
  struct lb_blame* blame = &query.inspection.blame;
  if (!shared || inspected.charged >= now) return 0;
  if (fenced_compare_and_swap(shared->charged, inspected.charged, now) != inspected.charged) {
    return 0;
  }
  struct lb_period* period = &inspected_period;
  set_period(period, &inspected, inspected.charged, now);
  if (inspected.woken && !awaits_cpu(&inspected)) {
    period->starved[1].to = got_cpu_at(inspected.self.task, inspected.mark, now);
  }
  apportion(blame, history, period);
  for (__u32 i = 0; i < LB_MOST_SHARES; i++) {
    set_example(&query.inspection.holders[i], &blame->shares[i].holder, blame->shares[i].whole);
  }
  return 0;
}

// Describes one lock wait in progress, and who holds the lock, in query.inspection. For a spin, the
// first two arguments are its CPU and its lb_context. For a sleeping wait, they are -1 and its
// index in the table `waits`. If the third is not 0, the wait's time so far is counted too: see
// settle().
SEC("raw_tp")
int lb_inspect(__u64* arguments) {
  bool spinning = (__s64)arguments[0] >= 0;
  __u32 slot = arguments[1];
  struct lb_cpu* cpu = entry_of(&cpus, spinning ? arguments[0] : 0);
  if (!cpu) return 0;
  struct lb_wait* shared = spinning ? &cpu->spins[bounded(slot, LB_CONTEXTS)] : wait_in((int)slot);
  if (!shared || !copy_if_going_on(cpu, shared, spinning, slot)) return 0;
  if (!inspected.watched) classify(&inspected);
  __u64 now = bpf_ktime_get_ns();
  int history = want_history(inspected.lock, inspected.flags, spinning, now);
  if (inspected.watched && now - inspected.start > HISTORY_REFRESH)
    hold_on_to_history(history, now);
  shared->reason = inspected.reason = reason_in(inspected.lock, inspected.flags);
  if (kind_has(inspected.flags, LB_HAS_OWNER_WORD) && !is_spared(history, &inspected, now)) {
    check_next(history, now);
    observe_owner(history, &inspected, now, true);
  }
  blame_freezer(&inspected, now);
  look_at_readers(history, now);
  describe_present(history, now);
  return arguments[2] && inspected.watched ? settle(shared, history, now) : 0;
}
