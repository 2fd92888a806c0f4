// Stacks, and the budget for taking them.
#pragma once

#include "bpf/probes/ledger/actors.bpf.h"
#include "bpf/probes/ledger/ring.bpf.h"

TABLE(stacks, struct lb_stack, 1);

// Unwinding a stack takes 2 to 15 us, so each CPU has one budget for the stacks of lock waits and
// one for those of sleeps. A budget earns one stack for every config.stack_price ns that pass, and
// can save up a limited amount. On a host with more than eight CPUs the price is higher, so that
// all CPUs together take no more stacks than eight would.
#define STACK_SAVINGS (128 * MS)
#define FEWEST_STACKS_SAVED 8
#define LONG_ENOUGH_FOR_A_STACK (100 * US)

// What a stack costs, in multiples of config.stack_price. Only a NEEDED_STACK may be taken when
// that leaves the budget less than half full, so that less important stacks cannot use it up.
enum {
  NEEDED_STACK = 1,
  STACK_SEEN_BEFORE = 2,
  STACK_OF_A_SHORT_WAIT = 10,
  STACK_OF_A_SHORT_HOLD = 50
};

static __always_inline bool spend_on_stack(__u64* budget, __u64 savings, __u64 now, __u64 cost) {
  savings = later(savings, FEWEST_STACKS_SAVED * (__u64)config.stack_price);
  __u64 spent_until =
      later(*budget, excess(now, savings)) + earlier(cost * config.stack_price, savings / 2);
  if (spent_until + (cost > NEEDED_STACK ? savings / 2 : 0) > now) return false;
  *budget = spent_until;
  return true;
}

static __always_inline bool afford_stack(struct lb_account* account, __u64 now, __u64 cost) {
  return spend_on_stack(&account->stack_budgets[LB_LANE_OF_LOCKS], STACK_SAVINGS, now, cost);
}

static __always_inline struct lb_stack* stack_of(__u32 ticket) {
  return entry_of(&stacks, ticket & config.stack_mask);
}

static __always_inline __u32 depth_of(long bytes_unwound) {
  return bytes_unwound > 0 ? earlier((__u32)bytes_unwound / sizeof(__u64), LB_FRAMES) : 0;
}

// Puts the current kernel stack in the ring buffer `stacks`. Gives the entry's sequence number (its
// ticket), by which the agent fetches it.
static __always_inline __u32 take_stack(void* tracepoint) {
  __u32 ticket = next_ticket(&tickets.stacks);
  struct lb_stack* stack = open_entry(&stacks, config.stack_mask, ticket);
  if (!stack) return 0;
  stack->depth = depth_of(bpf_get_stack(tracepoint, stack->frames, sizeof stack->frames, 0));
  read_process(&stack->process, bpf_get_current_task(), bpf_get_current_task_btf()->pid);
  publish_entry(stack, ticket);
  return ticket;
}

// Puts another task's kernel stack in the ring buffer `stacks`, and gives the entry's sequence
// number (its ticket). That task must be unable to run meanwhile.
static __always_inline __u32 take_stack_of(struct task_struct* task) {
  __u32 ticket = next_ticket(&tickets.stacks);
  struct lb_stack* stack = open_entry(&stacks, config.stack_mask, ticket);
  if (!stack) return 0;
  stack->depth = depth_of(bpf_get_task_stack(task, stack->frames, sizeof stack->frames, 0));
  publish_entry(stack, ticket);
  return ticket;
}

// Equal stacks have equal hashes, and an empty one has 0.
VERIFIED_ONCE __u64 hash_of_stack(__u32 ticket) {
  struct lb_stack* stack = stack_of(ticket);
  __u64 hash = 0;
  for (__u32 i = 0; stack && i < LB_FRAMES && i < stack->depth; i++)
    hash = mix(hash, stack->frames[i]);
  return hash;
}
