// The agent's search through all of the host's tasks. It reads them by address, so it takes no
// reference and no lock. One run looks at a few hundred, and the next goes on from there.
#pragma once

#include "bpf/probes/sources/resources/parking.bpf.h"
#include "bpf/probes/sources/tasks/examination.bpf.h"

struct lb_scan_part scan;

#define SYSFS_MAGIC 0x62656572
#define PROC_MAGIC 0x9fa0
#define DEEPEST_SETTING 6

// Whether the file lies below a folder named "net" in /sys or /proc.
VERIFIED_ONCE int is_network_setting(__u64 address) {
  struct file* file = (void*)address;
  __u64 magic = BPF_CORE_READ(file, f_inode, i_sb, s_magic);
  if (magic != SYSFS_MAGIC && magic != PROC_MAGIC) return false;
  struct dentry* entry = BPF_CORE_READ(file, f_path.dentry);
  for (__u32 level = 0; level < DEEPEST_SETTING; level++) {
    char name[4] = {};
    entry = BPF_CORE_READ(entry, d_parent);
    bpf_probe_read_kernel(name, sizeof name, BPF_CORE_READ(entry, d_name.name));
    if (name[0] == 'n' && name[1] == 'e' && name[2] == 't' && !name[3]) return true;
  }
  return false;
}

// Whether the task is runnable, and the first argument of its system call is the descriptor of a
// network setting. While rtnl_mutex is held, a read or write of such a file can keep restarting
// instead of sleeping. The descriptor stays in the same register throughout, so this test finds a
// task in that loop.
static __always_inline bool uses_network_setting(__u64 task) {
  return !LOAD(struct task_struct, task, __state) && !is_kernel_thread(task) &&
         is_network_setting(file_open_as(task, first_argument_in(registers_of(task)))) &&
         other_task_passes_filters(task);
}

// Whether the task may hold the lock for reading (see lb_reach) and is not waiting for it. Every
// thread of a process could hold its mmap_lock, but most of them are idle. So for that lock,
// threads in an interruptible sleep are left out.
static __always_inline bool is_near_lock(__u64 task, __u64 lock) {
  struct lb_reach reach = {};
  find_reach(&reach, task);
  bool is_idle = LOAD(struct task_struct, task, __state) & TASK_INTERRUPTIBLE;
  return (reach.listed_directory == lock || reach.searched_directory == lock ||
          (reach.own_memory == lock && !is_idle)) &&
         !waits_for(LOAD(struct task_struct, task, pid), lock);
}

static __always_inline bool owns_file_table(__u64 task) {
  __u64 leader = POINTER(struct task_struct, task, group_leader);
  __u64 files = POINTER(struct task_struct, task, files);
  if (!files || is_kernel_thread(task)) return false;
  return task == leader || files != POINTER(struct task_struct, leader, files);
}

static __always_inline bool is_sleeper(struct lb_sleeper* sleeper, __u64 task) {
  if (!LOAD(struct task_struct, task, __state) && is_parked(task))
    note_parking_place(POINTER(struct task_struct, task, se.cfs_rq));
  if (!describe_sleeper(sleeper, task)) return false;
  note_if_freezing(&sleeper->sleep);
  sleeper->watched = other_task_passes_filters(task);
  return find_slot(sleeper->sleep.tid) < 0;
}

VERIFIED_ONCE int consider_slot(__u64 leaf, __u32 slot) {
  __u64 task = task_in(leaf, slot);
  if (!task) return 0;
  struct lb_sleeper* found = &scan.found[bounded(scan.count, LB_MOST_FOUND)];
  bool is_sought = scan.sought == LB_SLEEPERS            ? is_sleeper(found, task)
                   : scan.sought == LB_TASKS_NEAR_LOCK   ? is_near_lock(task, scan.lock)
                   : scan.sought == LB_NETWORK_USERS     ? uses_network_setting(task)
                   : scan.sought == LB_FILE_TABLE_OWNERS ? owns_file_table(task)
                                                         : true;
  if (!is_sought) return 0;
  found->sleep.task = task;
  found->sleep.tid = LOAD(struct task_struct, task, pid);
  scan.count++;
  return 0;
}

VERIFIED_ONCE int scan_next_leaf(void) {
  __u64 tree = scan.tree ? scan.tree : layout.thread_tree;
  __u64 leaf = scan.next_tid == LB_NO_MORE_THREADS ? 0 : leaf_with(tree, &scan.next_tid);
  if (!leaf) return 0;
  for (__u32 slot = 0; slot < TREE_SLOTS; slot++) consider_slot(leaf, slot);
  scan.next_tid += TREE_SLOTS;
  return 0;
}

SEC("raw_tp")
int lb_scan(__u64* arguments __attribute__((unused))) {
  scan.count = 0;
  for (__u32 i = 0; i < LB_MOST_FOUND / TREE_SLOTS; i++) scan_next_leaf();
  return true;
}
