// Remembers which task froze each file system, as fsfreeze does. Writers to a frozen file system
// wait on a lock, but neither the lock's owner nor its release shows who is to blame: the freezing
// task has returned to user space, and any task may thaw the file system.
#pragma once

#include "bpf/probes/holders/lock_words.bpf.h"
#include "bpf/probes/holders/spans.bpf.h"
#include "bpf/probes/kernel/files.bpf.h"

#define WHOLLY_FROZEN 4
#define FREEZE_LOCKS 3

struct lb_freeze freezes[LB_FREEZES] LB_CACHE_LINE;

static __always_inline struct lb_freeze* freeze_of(__u64 superblock) {
  return &freezes[bounded((mix(0, superblock) >> 40) % LB_FREEZES, LB_FREEZES)];
}

// Records `task` as the one that is freezing this file system. The task is in the FIFREEZE ioctl,
// and has slept since `since`. Several tasks may call that ioctl at once, so the task is recorded
// only if it holds the file system's s_umount lock while a freeze is under way.
VERIFIED_ONCE int note_freeze(__u64 superblock, __u64 task, __u64 since) {
  __u64 mount_lock = superblock + bpf_core_field_offset(struct super_block, s_umount);
  if (!superblock || sole_owner(mount_lock, LB_WRITE) != task) return 0;
  __u32 level = freeze_level(superblock);
  if (!level || level >= WHOLLY_FROZEN) return 0;
  __u32 tid = LOAD(struct task_struct, task, pid);
  struct lb_freeze* freeze = freeze_of(superblock);
  if (freeze->superblock == superblock && freeze->by.tid == tid) return 0;
  SHARED(freeze->superblock) = 0;
  order_stores();
  freeze->since = since;
  describe_task(&freeze->by, task);
  freeze->by.evidence = LB_BY_FREEZE;
  store_release(freeze->superblock, superblock);
  return 0;
}

// The freeze that is blocking this wait, or null. A super_block has FREEZE_LOCKS percpu-rwsems in
// an array, and the lock could be any of them, so each possible address of the super_block is
// tried.
static __always_inline struct lb_freeze* freeze_behind(const struct lb_wait* wait) {
  if (wait->flags != (LB_PERCPU | LB_READ)) return 0;
  __u64 superblock = wait->lock - bpf_core_field_offset(struct super_block, s_writers.rw_sem);
#pragma unroll
  for (__u32 i = 0; i < FREEZE_LOCKS; i++) {
    struct lb_freeze* freeze = freeze_of(superblock);
    if (load_acquire(freeze->superblock) == superblock) return freeze;
    superblock -= bpf_core_type_size(struct percpu_rw_semaphore);
  }
  return 0;
}

// If a freeze is blocking this wait, records in the lock's history that the task that froze the
// file system has held the lock up to `now`.
VERIFIED_ONCE int blame_freezer(const struct lb_wait* wait, __u64 now) {
  struct lb_freeze* freeze = wait && !wait->woken ? freeze_behind(wait) : 0;
  struct lb_lock* lock = freeze ? claim_history(find_history(wait->lock, false), wait->lock, 0) : 0;
  if (!lock) return 0;
  add_span(lock, &freeze->by, later(freeze->since, wait->start), now, wait->start);
  let_go(lock);
  return 0;
}

VERIFIED_ONCE int find_freezer(struct lb_actor* holder, const struct lb_wait* wait) {
  struct lb_freeze* freeze = holder && wait ? freeze_behind(wait) : 0;
  if (freeze) *holder = freeze->by;
  return 0;
}

VERIFIED_ONCE int forget_if_thawed(__u32 index) {
  struct lb_freeze* freeze = &freezes[bounded(index, LB_FREEZES)];
  __u64 superblock = SHARED(freeze->superblock);
  if (superblock && !freeze_level(superblock)) SHARED(freeze->superblock) = 0;
  return 0;
}
