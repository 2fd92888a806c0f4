// Picks out the sleeps that may be waits for another task: for room in a pipe, for a mutex of the
// program, or for the last task of a container to exit. Idle tasks sleep in the same system calls,
// and their wake-ups must stay cheap, so lb_wake does not time these sleeps. Only the scan finds
// them, and the agent times them.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/kernel/files.bpf.h"
#include "bpf/probes/kernel/futexes.h"

static __always_inline bool may_wait_for_a_mutex(__u64 registers) {
  __u32 operation = second_argument_in(registers), value = third_argument_in(registers);
  // The fourth argument is the timeout. A wait that has one ends by itself.
  return lb_mutex_protocol_of(operation, value) != LB_NO_MUTEX && !fourth_argument_in(registers);
}

// A character device may be a terminal. Of the sockets, only Unix ones have a reader on this host.
static __always_inline bool may_have_a_reader(__u64 file) {
  __u32 type = type_of_inode(inode_of(file));
  if (type == PIPE_OR_FIFO || type == CHARACTER_DEVICE) return true;
  __u64 socket = socket_of(file);
  return socket && LOAD(struct sock, socket, __sk_common.skc_family) == FAMILY_UNIX;
}

// `traits` are those of the task's system call.
VERIFIED_ONCE int may_wait_for_a_task(__u64 task, __u64 registers, __u32 traits) {
  if (traits & LB_WAITS_ON_FUTEX) return may_wait_for_a_mutex(registers);
  return (traits & LB_SENDS) && may_have_a_reader(file_open_as(task, first_argument_in(registers)));
}
