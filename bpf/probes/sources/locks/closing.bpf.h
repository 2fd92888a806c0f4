// Handles the end of a wait for a lock: divides its time among the lock's holders, and adds it to
// the rows that the agent reads.
#pragma once

#include "bpf/probes/holders/blame.bpf.h"
#include "bpf/probes/holders/governor.bpf.h"
#include "bpf/probes/holders/handover.bpf.h"
#include "bpf/probes/ledger/booking.bpf.h"
#include "bpf/probes/sources/locks/classify.bpf.h"
#include "bpf/probes/sources/locks/slots.bpf.h"

// Fills `period` from `wait`, so that apportion() can divide the wait's time among the lock's
// holders. A waiter that was woken is assumed to have waited for a CPU from its wake-up until now.
// The caller corrects that if it knows when the task ran.
static __always_inline void set_period(struct lb_period* period, const struct lb_wait* wait,
                                       __u64 charged, __u64 now) {
  period->start = wait->start;
  period->charged = charged;
  period->now = now;
  period->starved[0] = wait->starved;
  period->starved[1] = (struct lb_stretch){wait->mark, wait->woken ? now : 0};
  period->cgroup = wait->self.cgroup;
  period->tid = wait->self.tid;
  period->reason = wait->reason;
}

// Records the end of a wait in the lock's history, and divides the wait's time among the lock's
// holders. The result goes in cpu->blame. `won` says whether the waiter got the lock.
VERIFIED_ONCE int weigh_evidence(struct lb_cpu* cpu, const struct lb_wait* wait, int history,
                                 bool won) {
  if (!cpu || !wait) return 0;
  struct lb_period* period = &cpu->period;
  __u64 now = period->now;
  if (wait->woken) {
    measure_clock_gap(now);
    // A reader is given the lock as it is woken, so all of its time since then was a wait for a
    // CPU. Other waiters may have got a CPU earlier, and then waited for the lock again.
    if (!kind_has(wait->flags, LB_SHARES))
      period->starved[1].to = got_cpu_at(wait->self.task, wait->mark, now);
  } else if (wait->flags == LB_MUTEX) {
    __u64 preempted = excess(cpu_delay_of(bpf_get_current_task_btf()), wait->cpu_delay);
    if (preempted)
      period->starved[1] = (struct lb_stretch){later(wait->mark, now - preempted), now};
  }
  if (won) {
    record_win(history, wait, now);
  } else {
    record_return(history, wait, now);
    observe_owner(history, wait, now, true);
  }
  pay_for_evidence(&cpu->account, history, wait, now);
  if (!wait->watched) return 0;
  apportion(&cpu->blame, history, period);
  struct lb_share* top = &cpu->blame.shares[bounded(cpu->blame.top, LB_MOST_SHARES)];
  if (top->holder.reason == LB_EVICTED) cpu->account.lost_evidence++;
  return 0;
}

// Fills cpu->blame for a wait that ends while the recording of this busy lock's holders is paused
// (see governor.bpf.h). A pause lasts for REST. A longer wait than that may be due to a long hold
// that was recorded before the pause, so it is still divided among the recorded holders. That is
// cheap: no CPU writes the record during the pause, so each keeps it in its own cache. For a
// shorter wait, the owner that was noted at its start is only named as a suspect.
VERIFIED_ONCE int blame_spared_wait(struct lb_cpu* cpu, const struct lb_wait* wait, int history,
                                    __u64 charged, __u64 now) {
  if (!cpu || !wait) return 0;
  if (now - wait->start > REST) {
    set_period(&cpu->period, wait, charged, now);
    cpu->period.reason = LB_SAMPLED;
    return apportion(&cpu->blame, history, &cpu->period);
  }
  blame_one(&cpu->blame, &wait->owner, now - wait->start, excess(now, charged));
  cpu->blame.shares[0].holder.reason = LB_SAMPLED;
  cpu->blame.shares[0].holds.total = 0;
  return 0;
}

static __always_inline void find_blame(struct lb_cpu* cpu, const struct lb_wait* wait, int history,
                                       bool won, bool may_be_alone, __u64 charged, __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  // This is the fast path, for a task that got the lock with no waiter behind it. It need not be
  // recorded as the holder, since nobody is there to blame it. A mutex's queue is read as late as
  // possible: a waiter that was overlooked would blame the previous owner for this task's hold. The
  // fast path is not used while all recording is paused for this lock (a full rest), because
  // saw_no_change() cannot see the changes of holder in that time.
  if (may_be_alone && lock && !is_full_rest(rests_until(history)) && saw_no_change(lock, wait) &&
      (wait->flags == LB_SPIN || !mutex_has_queue(wait->lock))) {
    // Any holder in the lock's history is out of date, and setting `missed` says so. Usually no
    // holder is recorded, and then nothing is written, so that every CPU keeps its cached copy.
    if (knows_holder(lock)) SHARED(lock->missed) = now;
    blame_one(&cpu->blame, &wait->owner, now - wait->start, excess(now, charged));
  } else if (is_end_spared(history, wait, now)) {
    blame_spared_wait(cpu, wait, history, charged, now);
  } else {
    set_period(&cpu->period, wait, charged, now);
    weigh_evidence(cpu, wait, history, won);
  }
}

enum { WANTS_EXAMPLES = 1, WANTS_STACK = 2 };

// Adds each holder's share of the wait (cpu->blame) to that holder's row. Only the row of the share
// cpu->blame.top adds 1 to its count of waits. The result has WANTS_EXAMPLES if this wait might
// replace any row's example tasks, and WANTS_STACK if the waiter's stack should be taken for that.
VERIFIED_ONCE int add_shares(struct lb_cpu* cpu, struct lb_row_table* table,
                             const struct lb_wait* wait, __u64 now) {
  if (!cpu || !table || !wait) return 0;
  struct lb_lane* lane = &cpu->account.lanes[LB_LANE_OF_LOCKS];
  int wants = 0;
  fill_key(&lane->key, wait);
  for (__u32 i = 0; i < LB_MOST_SHARES && i < cpu->blame.count; i++) {
    struct lb_share* share = &cpu->blame.shares[i];
    __u64 counted = i == cpu->blame.top ? later(now - wait->start, 1) : 0;
    int place = cpu->rows_wanting_examples[i] =
        share->due || counted ? add_time(lane, table, share, counted, now) : -1;
    if (place < 0) continue;
    wants |= WANTS_EXAMPLES;
    if (wait->self.ticket || (wants & WANTS_STACK)) continue;
    if (wants_stack(&cpu->account, row_at(place), share->whole, now)) wants |= WANTS_STACK;
  }
  return wants;
}

VERIFIED_ONCE int offer_shares(struct lb_cpu* cpu, const struct lb_wait* wait) {
  if (!cpu || !wait) return 0;
  for (__u32 i = 0; i < LB_MOST_SHARES && i < cpu->blame.count; i++) {
    if (cpu->rows_wanting_examples[i] < 0) continue;
    struct lb_row* row = row_at(cpu->rows_wanting_examples[i]);
    if (offer_examples(row, &wait->self, &cpu->blame.shares[i])) read_instance(row, wait);
  }
  return 0;
}

// Adds the divided wait to its rows, and takes the waiter's stack if a row needs one. This must be
// inlined, since taking a stack needs the BPF program's context argument, `tracepoint`. The loops
// are in add_shares() and offer_shares(), which are not inlined, so that the verifier checks them
// only once.
static __always_inline void book_shares(void* tracepoint, struct lb_cpu* cpu, struct lb_wait* wait,
                                        __u64 now) {
  struct lb_row_table* table = table_of(&cpu->account, LB_LANE_OF_LOCKS);
  int wants = add_shares(cpu, table, wait, now);
  if (wants & WANTS_STACK) wait->self.ticket = take_stack(tracepoint);
  if (wants) offer_shares(cpu, wait);
}

// Fills a row that describes just this wait, from which the agent reports a stall.
VERIFIED_ONCE int describe_wait(struct lb_row* row, const struct lb_wait* wait,
                                const struct lb_actor* holder, __u64 duration) {
  if (!row || !wait || !holder) return 0;
  fill_key(&row->key, wait);
  describe_alone(row, &wait->self, holder, duration);
  return read_instance(row, wait);
}

VERIFIED_ONCE int publish_long_wait(struct lb_cpu* cpu, const struct lb_wait* wait, __u64 now) {
  if (!cpu || !wait) return 0;
  __u32 ticket = next_ticket(&tickets.long_waits);
  struct lb_long_wait* entry = open_entry(&long_waits, LB_LONG_WAITS - 1, ticket);
  if (!entry) return 0;
  entry->start = wait->start;
  struct lb_share* top = &cpu->blame.shares[bounded(cpu->blame.top, LB_MOST_SHARES)];
  describe_wait(&entry->row, wait, &top->holder, now - wait->start);
  publish_entry(entry, ticket);
  return 0;
}

static __always_inline void finish_wait(void* tracepoint, struct lb_cpu* cpu, struct lb_wait* wait,
                                        int history, bool won, bool kept_cpu) {
  // Whether other CPUs are queued for a spinlock is read first of all. This CPU has just taken the
  // lock and so has its cache line, which the next CPU that wants the lock will take away.
  bool may_be_alone =
      won && kept_cpu &&
      (wait->flags == LB_SPIN ? !spinlock_has_queue(wait->lock) : wait->flags == LB_MUTEX);
  open_lane(&cpu->account.lanes[LB_LANE_OF_LOCKS]);
  // close_wait() does an atomic swap, which is the full fence that must follow open_lane(). It also
  // stops the agent from counting any more of this wait. The clock is read only afterwards, so the
  // agent cannot have counted any time later than `now`.
  __u64 charged = close_wait(wait);
  if (!wait->watched && history < 0) return;
  __u64 now = bpf_ktime_get_ns();
  find_blame(cpu, wait, history, won, may_be_alone, charged, now);
  if (!charged || !wait->watched) {
    expire_history(history, now);
    return;
  }
  book_shares(tracepoint, cpu, wait, now);
  if (wait->context != LB_IN_TASK) discount_interrupted(cpu, wait->context, excess(now, charged));
  if (config.stall_ns && now - wait->start >= config.stall_ns) {
    if (!wait->self.ticket && afford_stack(&cpu->account, now, NEEDED_STACK)) {
      wait->self.ticket = take_stack(tracepoint);
    }
    publish_long_wait(cpu, wait, now);
  }
  if (wait->self.ticket && !rests_until(history)) lend_stack(history, wait);
}

// Finds the wait that has just ended on `lock`, and finishes it. `spinning` is the address, with
// flags, of the lock that this CPU is spinning on in this context (task, softirq and so on). That
// spin is checked before the task's sleeping wait, since both can match: a semaphore or an rt-mutex
// has the same address as the spinlock inside it.
static __always_inline void end_wait(void* tracepoint, struct lb_cpu* cpu, __u64 lock,
                                     __u64 context, __u64 spinning, bool won) {
  bool spun = (spinning & ~(__u64)LB_SPIN_BITS) == lock;
  struct lb_wait* wait = spun && (spinning & LB_SPIN_TIMED) ? &cpu->spins[context] : 0;
  int slot = -1;
  bool kept_cpu = true;
  if (!spun && context < LB_IN_HARDIRQ) {
    struct task_struct* task = bpf_get_current_task_btf();
    slot = find_slot(task->pid);
    wait = wait_in(slot);
    kept_cpu = wait && wait->cpu_delay == cpu_delay_of(task);
  }
  if (wait && wait->lock == lock) {
    int history = find_history(lock, spun);
    finish_wait(tracepoint, cpu, wait, history, won, kept_cpu);
    close_lane(&cpu->account.lanes[LB_LANE_OF_LOCKS]);
    if (slot >= 0) leave_slot(slot, wait, rests_until(history) != 0);
  } else if (won) {
    int history = find_history(lock, spun);
    if (history >= 0) record_untimed_win(history, lock, context);
  }
  if (spun) cpu->spinning[context] = 0;
}
