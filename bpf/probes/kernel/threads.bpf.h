// Finds the host's threads by their ids, from any pid namespace. The kernel keeps the ids of the
// host's pid namespace in a radix tree. The tree is walked without a lock, since RCU keeps a node
// or a task that is removed meanwhile from being freed until the BPF program has returned.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

#define TREE_SLOTS 64
#define TREE_LEVELS 4  // the greatest id has 22 bits
#define NODE_TAG 2

// Gives the address of the root of the radix tree that has the thread ids of the host's pid
// namespace. Every task has an id in that namespace, so `task` can be any task.
static __always_inline __u64 find_thread_tree(__u64 task) {
  __u64 host_id =
      POINTER(struct task_struct, task, thread_pid) + bpf_core_field_offset(struct pid, numbers);
  return POINTER(struct upid, host_id, ns) +
         bpf_core_field_offset(struct pid_namespace, idr.idr_rt.xa_head);
}

// The radix tree node that an entry points at, or 0 if the entry is empty or is one of the XArray's
// special values.
static __always_inline __u64 node_in(__u64 entry) {
  return entry % 4 == NODE_TAG && entry > 4096 ? entry - NODE_TAG : 0;
}

static __always_inline __u64 entry_in(__u64 node, __u32 slot) {
  return load_word(node + bpf_core_field_offset(struct xa_node, slots) + slot * sizeof(void*));
}

// The task in one slot of a leaf of the tree of thread ids, or 0. An id can stay in the tree after
// its task has gone, for example while it still names a process group.
static __always_inline __u64 task_in(__u64 leaf, __u32 slot) {
  __u64 id = entry_in(leaf, slot);
  __u64 link = id && id % 4 == 0 ? load_word(id + bpf_core_field_offset(struct pid, tasks)) : 0;
  return link ? link - bpf_core_field_offset(struct task_struct, pid_links) : 0;
}

VERIFIED_ONCE int empty_slots_from(__u64 node, __u32 first) {
  for (__u32 count = 0; count < TREE_SLOTS; count++) {
    if (first + count >= TREE_SLOTS || entry_in(node, first + count)) return (int)count;
  }
  return TREE_SLOTS;
}

// Gives the leaf node that covers the id `*tid`, in one pid namespace's radix tree of thread ids.
// If there is no such leaf, it gives 0 and moves `*tid` forward past the unused ids, so that a scan
// can skip them.
VERIFIED_ONCE __u64 leaf_with(__u64 tree, __u32* tid) {
  if (!tid) return 0;
  __u64 node = tree ? node_in(load_word(tree)) : 0;
  for (__u32 level = 0; node && level < TREE_LEVELS; level++) {
    __u32 shift = LOAD(struct xa_node, node, shift) % 32, place = *tid >> shift;
    if (level == 0 && place >= TREE_SLOTS) break;
    if (shift == 0) return node;
    __u64 below = node_in(entry_in(node, place % TREE_SLOTS));
    if (!below) {
      *tid = (place + 1 + empty_slots_from(node, place % TREE_SLOTS + 1)) << shift;
      return 0;
    }
    node = below;
  }
  *tid = LB_NO_MORE_THREADS;
  return 0;
}

// The task with this id in the pid namespace that `tree` belongs to, or 0.
static __always_inline __u64 task_in_tree(__u64 tree, __u32 tid) {
  __u32 sought = tid;
  __u64 leaf = leaf_with(tree, &sought);
  return leaf ? task_in(leaf, tid % TREE_SLOTS) : 0;
}

// The task with this id on the host, or 0.
static __always_inline __u64 task_with_id(__u32 tid) {
  return task_in_tree(layout.thread_tree, tid);
}
