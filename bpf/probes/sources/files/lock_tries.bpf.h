// Some programs never sleep in a call for a file lock. SQLite, for example, tries the lock, pauses
// and tries again. These probes note such failed tries, and the agent finds out who has the lock.
//
// The probe lb_posix_lock runs with the spinlock of the file's list of locks held, and the probes
// take no lock of their own. So two threads can race for one entry of lock_triers. The agent
// therefore uses an entry only as a hint and checks it against the file's own list of locks.
#pragma once

#include "bpf/probes/sources/files/tables.h"
#include "bpf/probes/sources/filter.bpf.h"

struct lb_lock_triers lock_triers;

#define TRY_AGAIN (-11)
#define UNLOCK 2
// A thread that reads or writes more than this between two tries at a lock is doing other work, and
// is not waiting for the lock. The limit is not 0 because SQLite reads a few bytes of the
// database's header before each try.
#define MOST_BYTES_BETWEEN_TRIES 1024

// Before Linux 6.9 these fields were directly in struct file_lock, and not in its file_lock_core.
struct file_lock___without_core {
  void* fl_owner;
  unsigned int fl_flags;
  unsigned char fl_type;
  struct file* fl_file;
} __attribute__((preserve_access_index));

static __always_inline void read_request(struct lb_file_lock* copy, struct file_lock* lock) {
  copy->start = BPF_CORE_READ(lock, fl_start);
  copy->end = BPF_CORE_READ(lock, fl_end);
  if (bpf_core_field_exists(lock->c)) {
    copy->file = (__u64)BPF_CORE_READ(lock, c.flc_file);
    copy->owner = (__u64)BPF_CORE_READ(lock, c.flc_owner);
    copy->flags = BPF_CORE_READ(lock, c.flc_flags);
    copy->type = BPF_CORE_READ(lock, c.flc_type);
  } else {
    struct file_lock___without_core* old = (void*)lock;
    copy->file = (__u64)BPF_CORE_READ(old, fl_file);
    copy->owner = (__u64)BPF_CORE_READ(old, fl_owner);
    copy->flags = BPF_CORE_READ(old, fl_flags);
    copy->type = BPF_CORE_READ(old, fl_type);
  }
}

// Whether the lock that was granted covers the one that was tried. A write lock has a higher `type`
// than a read lock, and also satisfies a try for a read lock.
static __always_inline bool satisfies(const struct lb_file_lock* granted,
                                      const struct lb_file_lock* tried) {
  return granted->file == tried->file && granted->type != UNLOCK && granted->type >= tried->type &&
         granted->start <= tried->start && granted->end >= tried->end;
}

static __always_inline void note_failed_try(struct lb_lock_tries* tries, __u32 tid,
                                            const struct lb_file_lock* request) {
  __u64 task = bpf_get_current_task(), now = bpf_ktime_get_ns();
  __u64 gap = now - tries->last_at;
  bool is_in_use = !tries->granted_at && gap < LB_LONGEST_GAP_BETWEEN_TRIES_NS;
  if (is_in_use && tries->tid != tid && tries->count > 1) return;
  __u64 bytes = COUNT_OF(task, ioac.rchar) + COUNT_OF(task, ioac.wchar);
  bool goes_on = is_in_use && tries->tid == tid && tries->request.file == request->file &&
                 bytes - tries->file_bytes <= MOST_BYTES_BETWEEN_TRIES;
  *tries = (struct lb_lock_tries){.request = *request,
                                  .task = task,
                                  .first_at = goes_on ? tries->first_at : now,
                                  .last_at = now,
                                  .last_gap = goes_on ? gap : 0,
                                  .file_bytes = bytes,
                                  .tid = tid,
                                  .count = goes_on ? tries->count + 1 : 1};
  // All CPUs share recent_try_at, so to keep its cache line from bouncing, it is written only when
  // it is over 100 ms old.
  if (goes_on && excess(now, SHARED(lock_triers.recent_try_at)) > 100 * MS)
    SHARED(lock_triers.recent_try_at) = now;
}

static __always_inline int note_lock_call(struct file_lock* lock, int result) {
  struct task_struct* task = bpf_get_current_task_btf();
  __u32 tid = task->pid;
  struct lb_lock_tries* tries = &lock_triers.entries[bounded(tid % LB_LOCK_TRIERS, LB_LOCK_TRIERS)];
  bool may_end_tries = result == 0 && tries->tid == tid && !tries->granted_at;
  if (!lock || (!may_end_tries && result != TRY_AGAIN)) return 0;
  struct lb_file_lock request = {};
  read_request(&request, lock);
  if (may_end_tries) {
    if (satisfies(&request, &tries->request)) tries->granted_at = bpf_ktime_get_ns();
  } else if (!(task->flags & PF_KTHREAD) && other_task_passes_filters(bpf_get_current_task())) {
    note_failed_try(tries, tid, &request);
  }
  return 0;
}

SEC("tp_btf/posix_lock_inode")
int BPF_PROG(lb_posix_lock, void* inode __attribute__((unused)), struct file_lock* lock,
             int result) {
  return note_lock_call(lock, result);
}

SEC("tp_btf/flock_lock_inode")
int BPF_PROG(lb_flock, void* inode __attribute__((unused)), struct file_lock* lock, int result) {
  return note_lock_call(lock, result);
}
