// Programs that are attached to nothing. The agent runs them to ask the kernel a question.
#pragma once

#include "bpf/probes/kernel/threads.bpf.h"
#include "bpf/probes/ledger/clocks.bpf.h"
#include "bpf/probes/sources/cpus.bpf.h"

struct lb_query query;

// Copies kernel memory into query.peeked. The arguments are the address and the size.
SEC("raw_tp")
int lb_peek(__u64* arguments) {
  __u64 size = bounded(arguments[1], LB_PEEK_BYTES + 1);
  return bpf_probe_read_kernel(query.peeked, size, (void*)arguments[0]) == 0;
}

// Argument: an address. Puts the kernel's name for that address in query.symbol, in the form
// "name+0x10/0x80 [module]".
SEC("raw_tp")
int lb_name_address(__u64* arguments) {
  static const char kFormat[] = "%pS";
  __u64 address = arguments[0];
  return bpf_snprintf(query.symbol, sizeof query.symbol, kFormat, &address, sizeof address) > 0;
}

// Notes where this CPU's run queue and the running task are, and how to find any task and its
// registers. As a check, the running task's id is looked up in the kernel's tree of thread ids. If
// that does not give the running task, the tree is not used.
SEC("raw_tp")
int lb_locate(__u64* arguments __attribute__((unused))) {
  struct lb_cpu* cpu = this_cpu();
  __u64 task = query.own_task = bpf_get_current_task();
  layout.registers_offset = plain_number((void*)bpf_task_pt_regs(bpf_get_current_task_btf())) -
                            POINTER(struct task_struct, task, stack);
  layout.thread_tree = find_thread_tree(task);
  if (task_with_id(LOAD(struct task_struct, task, pid)) != task) layout.thread_tree = 0;
  return cpu ? find_run_queue(&cpu->processor) : 0;
}

// Copies the clock of this CPU's run queue into query.scheduler_time. The scheduler stamps the
// start of each sleep by that clock, so the agent needs it to convert those stamps to its own time.
// The clock moves only when the scheduler updates it, so the value can be slightly old.
SEC("raw_tp")
int lb_read_clock(__u64* arguments __attribute__((unused))) {
  __u64 queue = run_queue_of(bpf_get_current_task());
  query.scheduler_time = queue ? LOAD(struct rq, queue, clock) : 0;
  return 0;
}

SEC("iter/kmem_cache")
int lb_slab_caches(struct bpf_iter__kmem_cache* iterator) {
  struct kmem_cache* cache = iterator->s;
  if (cache) bpf_seq_write(iterator->meta->seq, (void*)&cache, sizeof(__u64));
  return 0;
}
