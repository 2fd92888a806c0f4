// How a wait ends: who is blamed for it, and the rows that it goes to.
#pragma once

#include "blame.bpf.h"
#include "evidence.bpf.h"
#include "rows.bpf.h"
#include "waits.bpf.h"

// Leaves the wait's shares in cpu->blame, and the lock's history up to date.
static __always_inline void find_blame(struct lb_cpu* cpu, const struct lb_wait* wait, int history,
                                       bool won, bool may_be_alone, const struct period* period,
                                       __u64 now) {
  struct lb_lock* lock = history_numbered(history);
  // A mutex's queue is read late, since a waiter that goes unseen would blame the owner before.
  if (may_be_alone && lock && saw_no_change(lock, wait) &&
      (wait->flags == LB_SPIN || !mutex_has_queue(wait->lock))) {
    // With nobody behind, the history need only forget its holder. Unwritten, it stays in caches.
    if (knows_holder(lock)) SHARED(lock->missed) = now;
    blame_one(&cpu->blame, &wait->owner, period, now);
    return;
  }
  if (won) {
    record_win(history, wait, now);
  } else {
    observe_owner(history, wait, now, true);
  }
  if (wait->watched) apportion(&cpu->blame, lock, period, now);
}

static __always_inline void finish_wait(void* tracepoint, struct lb_cpu* cpu, struct lb_wait* wait,
                                        bool won, bool kept_cpu) {
  // A spinlock's queue is read early, before the next CPU to want it takes its cache line away.
  bool may_be_alone =
      won && kept_cpu &&
      (wait->flags == LB_SPIN ? !spinlock_has_queue(wait->lock) : wait->flags == LB_MUTEX);
  int history = find_history(wait->lock, is_spinning_lock(wait->flags));
  // Closing is a full barrier. It lets the agent flip `half` and then tell from `writes` that the
  // old table is idle, and it keeps the agent from charging time that lies after `now`.
  SHARED(cpu->writes) = cpu->writes + 1;
  __u64 charged = close_wait(wait);
  if (!wait->watched && history < 0) return;
  __u64 now = bpf_ktime_get_ns();
  struct period period = {wait->start, charged, wait->woken ? wait->mark : now};
  find_blame(cpu, wait, history, won, may_be_alone, &period, now);
  if (!charged || !wait->watched) {
    expire_history(history, now);
    return;
  }
  charge(tracepoint, cpu, wait, now);
  if (wait->context != LB_IN_TASK) discount_interrupted(cpu, wait->context, excess(now, charged));
  if (config.stall_ns && now - wait->start >= config.stall_ns) {
    if (!wait->self.ticket && afford_stack(cpu, now, STACK_PRICE)) {
      wait->self.ticket = take_stack(tracepoint);
    }
    publish_long_wait(cpu, wait, now);
  }
  if (wait->self.ticket) lend_stack(history, wait);
}
