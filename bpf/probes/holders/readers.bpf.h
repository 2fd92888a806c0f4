// Blames an rwsem's readers while they still hold it. No new reader can take the lock while a task
// is waiting for it. So a reader that is found to hold the lock has held it since it last changed
// hands.
#pragma once

#include "bpf/probes/holders/owner.bpf.h"

// Finds the last reader to take an rwsem, from the rwsem's owner field. On most kernels the field
// still names that task after it has released the lock or even exited, so the task may not be a
// holder.
static __always_inline bool find_last_reader(struct lb_actor* reader, const struct lb_wait* wait) {
  __u64 word = owner_word(wait->lock, wait->flags);
  __u64 task = word & ~OWNER_FLAGS;
  if (!task || task == wait->self.task || !(word & RWSEM_READER_OWNED)) return false;
  describe_task(reader, task);
  reader->evidence = LB_BY_OWNER;
  return is_alive((void*)task, reader->tid) &&
         LOAD(struct task_struct, task, start_time) < wait->start;
}

VERIFIED_ONCE int add_reader(struct lb_readers* readers, const struct lb_actor* reader) {
  if (!readers || !reader || readers->count >= LB_MOST_READERS) return 0;
  for (__u32 i = 0; i < LB_MOST_READERS && i < readers->count; i++) {
    if (is_same_task(&readers->actors[i], reader)) return 0;
  }
  readers->actors[bounded(readers->count++, LB_MOST_READERS)] = *reader;
  return 0;
}

// Records in the lock's history that each task in `readers` held the rwsem until readers->seen_at,
// with an equal part of the blame. If the lock may have changed hands since that time, it empties
// `readers` instead.
VERIFIED_ONCE int confirm_readers(int history, const struct lb_wait* wait,
                                  struct lb_readers* readers) {
  if (!wait || !readers || !readers->count) return 0;
  struct lb_lock* lock = claim_history(history, wait->lock, 0);
  if (!lock) return 0;
  if (awaits_next(lock) || later(lock->since, lock->visible_from) > readers->seen_at)
    readers->count = 0;
  __u64 from = first_unproved(lock, unbroken_since(lock, wait));
  for (__u32 i = 0; i < LB_MOST_READERS && i < readers->count && from < readers->seen_at; i++) {
    readers->actors[i].others = readers->count - 1;
    lock->newest = readers->seen_at;
    place_span(lock, &readers->actors[i], from, readers->seen_at, wait->start);
  }
  let_go(lock);
  return 0;
}
