// The agent's look at a wait in progress.
#pragma once

#include "bpf/probes/holders/current.bpf.h"
#include "bpf/probes/sources/locks/closing.bpf.h"
#include "bpf/probes/sources/questions.bpf.h"

// A copy of the wait, which may end meanwhile.
struct lb_wait inspected;
struct lb_period inspected_period;

// Argument: an address. Gives its class in the inspection's row.
SEC("raw_tp")
int lb_classify(__u64* arguments) {
  inspected.lock = arguments[0];
  classify(&inspected);
  fill_key(&query.inspection.row.key, &inspected);
  return 0;
}

// A task that has exited, run in user mode, or sleeps while the lock has no sleepers is not
// waiting.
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

// False if the wait is over, or may be. One that has lost its end is dropped here, and counted.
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

// Corrects what the history says of the next in line. The end of that task's wait may have been
// lost, so that it would be awaited for ever. Or it may have been woken while the lock rested, or
// while another CPU had the history.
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

// Where readers sign out as they leave, the one that the lock names is a holder.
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

// Charges the wait's time so far, as lb_end would, but into the inspection.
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

// Arguments: a CPU and a context for a spin, or -1 and a slot; then whether to settle the wait.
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
