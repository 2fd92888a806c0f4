// The agent's search for the tasks that have a file open. It reads their tables of descriptors by
// address. The kernel's file iterator is not used, because it takes a reference to each file. If
// that became the last reference, the agent would have to close the file, which can block.
#pragma once

#include "bpf/probes/kernel/files.bpf.h"
#include "bpf/probes/sources/questions.bpf.h"

struct lb_file_search file_search;

#define OPEN_FOR_READING 1
#define OPEN_FOR_WRITING 2

static __always_inline __u64 kind_key_of(__u64 file) {
  if (is_dev_fuse(file)) return LB_ANY_DEV_FUSE;
  __u64 socket = socket_of(file);
  if (!socket || LOAD(struct sock, socket, sk_protocol) != PROTOCOL_TCP) return 0;
  return lb_tcp_key(LOAD(struct sock, socket, __sk_common.skc_num),
                    __builtin_bswap16(LOAD(struct sock, socket, __sk_common.skc_dport)));
}

// Whether the file is the writing end of a pipe, or a socket whose peer has not taken all its data.
static __always_inline bool may_be_full(__u64 file) {
  if (type_of_inode(inode_of(file)) == PIPE_OR_FIFO)
    return LOAD(struct file, file, f_mode) & OPEN_FOR_WRITING;
  __u64 socket = socket_of(file);
  return socket && (load_int(socket + bpf_core_field_offset(struct sock, sk_wmem_alloc)) > 1 ||
                    LOAD(struct sock, socket, sk_wmem_queued) > 0);
}

VERIFIED_ONCE int is_wanted_key(__u64 key) {
  __u32 bit = lb_bit_of_key(key);
  return key && (file_search.wanted[bounded(bit / 64, LB_KEY_FILTER_WORDS)] >> bit % 64 & 1);
}

VERIFIED_ONCE int consider_descriptor(__u64 task, __u32 descriptor) {
  __u64 file = file_open_as(task, descriptor);
  if (!file) return 0;
  struct lb_open_file* found = &file_search.found[bounded(file_search.count, LB_MOST_FILES_FOUND)];
  found->keys[LB_BY_FILE] = file;
  found->keys[LB_BY_PRIVATE_DATA] = POINTER(struct file, file, private_data);
  found->keys[LB_BY_KIND] = kind_key_of(file);
  bool is_wanted = file_search.wants_outputs && may_be_full(file);
  for (int i = 0; i < LB_FILE_KEYS && !is_wanted; i++) is_wanted = is_wanted_key(found->keys[i]);
  if (!is_wanted) return 0;
  found->task = task;
  found->tid = LOAD(struct task_struct, task, pid);
  found->descriptor = descriptor;
  found->is_readable = LOAD(struct file, file, f_mode) & OPEN_FOR_READING;
  file_search.count++;
  return 0;
}

// Looks at the task's next descriptor. Gives false instead if there are no more descriptors, or if
// the list of results is full.
VERIFIED_ONCE int search_next_descriptor(__u64 task, __u32 table_size) {
  __u32 descriptor = file_search.next_descriptor;
  if (descriptor >= table_size) file_search.next_descriptor = LB_NO_MORE_DESCRIPTORS;
  if (descriptor >= table_size || file_search.count >= LB_MOST_FILES_FOUND) return false;
  consider_descriptor(task, descriptor);
  file_search.next_descriptor = descriptor + 1;
  return true;
}

// Searches a task's open files for those that `file_search` asks for. The argument is the task's
// address. One run looks at up to LB_DESCRIPTORS_AT_ONCE descriptors, and the next run goes on from
// there.
SEC("raw_tp")
int lb_search_files(__u64* arguments) {
  __u64 task = arguments[0];
  __u32 table_size = BPF_CORE_READ((struct task_struct*)task, files, fdt, max_fds);
  file_search.count = 0;
  for (__u32 i = 0; i < LB_DESCRIPTORS_AT_ONCE; i++) {
    if (!search_next_descriptor(task, table_size)) break;
  }
  return true;
}

// Puts the address of an open struct file, or 0, in query.found_address. The arguments are a task's
// address and one of its descriptors.
SEC("raw_tp")
int lb_find_file(__u64* arguments) {
  query.found_address = file_open_as(arguments[0], arguments[1]);
  return true;
}
