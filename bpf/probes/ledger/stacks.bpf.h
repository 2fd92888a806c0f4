// Stacks, and the budget for taking them.
#pragma once

#include "bpf/probes/ledger/actors.bpf.h"
#include "bpf/probes/ledger/ring.bpf.h"

TABLE(stacks, struct lb_stack, 1);

// Unwinding costs 2 to 15 us, so each lane earns one stack a millisecond and can save up 128.
// The stack of a short wait or hold has a higher price, and may not touch the last half of the
// savings, which is kept for long ones.
#define STACK_PRICE (1 * MS)
#define SHORT_WAIT_STACK_PRICE (10 * MS)
#define SHORT_HOLD_STACK_PRICE (50 * MS)
#define STACK_SAVINGS (128 * STACK_PRICE)
#define LONG_ENOUGH_FOR_A_STACK (100 * US)

static __always_inline bool spend_on_stack(__u64* budget, __u64 now, __u64 price) {
  __u64 spent_until = later(*budget, excess(now, STACK_SAVINGS)) + price;
  if (spent_until + (price > STACK_PRICE ? STACK_SAVINGS / 2 : 0) > now) return false;
  *budget = spent_until;
  return true;
}

static __always_inline bool afford_stack(struct lb_account* account, __u64 now, __u64 price) {
  return spend_on_stack(&account->stack_budgets[LB_LANE_OF_LOCKS], now, price);
}

static __always_inline struct lb_stack* stack_of(__u32 ticket) {
  return entry_of(&stacks, ticket & config.stack_mask);
}

static __always_inline __u32 depth_of(long bytes_unwound) {
  return bytes_unwound > 0 ? earlier((__u32)bytes_unwound / sizeof(__u64), LB_FRAMES) : 0;
}

// Puts the running code's stack in the ring and gives its ticket.
static __always_inline __u32 take_stack(void* tracepoint) {
  __u32 ticket = next_ticket(&tickets.stacks);
  struct lb_stack* stack = open_entry(&stacks, config.stack_mask, ticket);
  if (!stack) return 0;
  stack->depth = depth_of(bpf_get_stack(tracepoint, stack->frames, sizeof stack->frames, 0));
  read_process(&stack->process, bpf_get_current_task(), bpf_get_current_task_btf()->pid);
  publish_entry(stack, ticket);
  return ticket;
}

// The same for a task that cannot run meanwhile.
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
