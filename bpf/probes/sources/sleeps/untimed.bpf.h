// Picks out the sleeps that may be waits for another task: for room in a pipe, for a mutex of the
// program, or for the last task of a container to exit. Idle tasks sleep in the same system calls,
// and their wake-ups must stay cheap, so the probe on wake-ups does not time these sleeps. Only the
// agent's periodic scan of all tasks finds them, and the agent times them.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/kernel/files.bpf.h"
#include "bpf/probes/kernel/futexes.h"

static __always_inline bool may_wait_for_a_mutex(__u64 registers) {
  __u32 operation = second_argument_in(registers), value = third_argument_in(registers);
  // The fourth argument is the timeout. A wait that has one ends by itself.
  return lb_mutex_protocol_of(operation, value) != LB_NO_MUTEX && !fourth_argument_in(registers);
}

// Whether a write to this file can be held up by a task on this host that is slow to read. That is
// so for a pipe, a Unix socket and a terminal. Any character device is taken to be a possible
// terminal.
static __always_inline bool may_have_a_reader(__u64 file) {
  __u32 type = type_of_inode(inode_of(file));
  if (type == PIPE_OR_FIFO || type == CHARACTER_DEVICE) return true;
  __u64 socket = socket_of(file);
  return socket && LOAD(struct sock, socket, __sk_common.skc_family) == FAMILY_UNIX;
}

// Whether the task's system call may be waiting for another task: for a mutex, or for a reader to
// make room. `traits` are the lb_call_trait bits of that call.
VERIFIED_ONCE int may_wait_for_a_task(__u64 task, __u64 registers, __u32 traits) {
  if (traits & LB_WAITS_ON_FUTEX) return may_wait_for_a_mutex(registers);
  return (traits & LB_SENDS) && may_have_a_reader(file_open_as(task, first_argument_in(registers)));
}
