// How a sleep ends. Its row goes by the agent's explanation if it lasted long enough to get one,
// and otherwise by its stack, which the agent then reads the cause from.
#pragma once

#include "bpf/probes/kernel/memory_limits.bpf.h"
#include "bpf/probes/ledger/booking.bpf.h"
#include "bpf/probes/sources/sleeps/manner.bpf.h"
#include "bpf/probes/sources/sleeps/slots.bpf.h"

// Each sleep of this length is unwound. Shorter ones are sampled by the time that they add up to.
#define LONG_SLEEP (1 * MS)
#define SLEEP_PER_SAMPLE (10 * MS)
#define MEMO_LIFE (1000 * MS)

static __always_inline __u64 likeness_of(const struct lb_sleep* sleep, bool is_long) {
  __u64 thread = sleep->kernel || config.split_thread ? sleep->tid : 0;
  return mix(mix(mix(0, sleep->cgroup), sleep->storage),
             thread << 32 | (__u64)sleep->syscall << 16 | (__u64)sleep->manner << 8 | is_long);
}

// The hash of the sleeper's stack or of a like one's, or 0. A new stack's ticket goes to the actor.
static __always_inline __u64 sample_stack(struct lb_cpu* cpu, struct task_struct* task,
                                          const struct lb_sleep* sleep, __u64 now) {
  __u64 duration = now - sleep->start;
  bool is_long = duration >= LONG_SLEEP;
  __u64 likeness = likeness_of(sleep, is_long);
  struct lb_memo* memo = &cpu->sleeps.memos[bounded((likeness >> 40) % LB_MEMOS, LB_MEMOS)];
  bool known = memo->likeness == likeness;
  memo->slept_since += duration;
  bool matters = !known || is_long;
  bool due = matters || memo->slept_since >= SLEEP_PER_SAMPLE || now - memo->taken_at > MEMO_LIFE;
  if (config.split_caller ||
      (due && spend_on_stack(&cpu->account.stack_budgets[LB_LANE_OF_SLEEPS], now,
                             matters ? STACK_PRICE : SHORT_WAIT_STACK_PRICE))) {
    cpu->sleeps.sleeper.ticket = take_stack_of(task);
    *memo = (struct lb_memo){likeness, hash_of_stack(cpu->sleeps.sleeper.ticket), now, 0};
    return memo->stack_hash;
  }
  return known ? memo->stack_hash : 0;
}

// Finds who would be to blame: the cgroup whose memory limit was hit, or a FUSE server that is
// answering. The agent keeps that only if the sleeper's stack shows the matching cause.
VERIFIED_ONCE int find_candidate(struct lb_actor* holder, const struct lb_sleep* sleep,
                                 bool by_a_task) {
  if (!holder || !sleep) return 0;
  if (sleep->manner & LB_ON_MEMORY) {
    holder->cgroup = limiting_cgroup(sleep->task);
    holder->evidence = LB_BY_LIMIT;
    return 0;
  }
  struct task_struct* waker = bpf_get_current_task_btf();
  if (!by_a_task || (waker->flags & PF_KTHREAD)) return 0;
  struct pt_regs* registers = registers_of(waker);
  if ((traits_of_call(syscall_in(registers)) & LB_WRITES_FILE) &&
      is_dev_fuse(file_open_as(bpf_get_current_task(), first_argument_in(registers)))) {
    describe_current(holder, waker, LB_IN_TASK);
    holder->evidence = LB_BY_SERVING;
  }
  return 0;
}

// The lane's key and the scratch space say what to book.
VERIFIED_ONCE int book_sleep(struct lb_cpu* cpu, __u64 start) {
  if (!cpu) return 0;
  struct lb_lane* lane = &cpu->account.lanes[LB_LANE_OF_SLEEPS];
  struct lb_row_table* table = table_of(&cpu->account, LB_LANE_OF_SLEEPS);
  struct lb_share* share = &cpu->sleeps.share;
  if (!table) return 0;
  int place = add_time(lane, table, share, later(share->whole, 1), start + share->whole);
  if (place >= 0) offer_examples(row_at(place), &cpu->sleeps.sleeper, share);
  if (!config.hang_ns || share->whole < config.hang_ns) return 0;
  __u32 ticket = next_ticket(&tickets.long_waits);
  struct lb_long_wait* entry = open_entry(&long_waits, LB_LONG_WAITS - 1, ticket);
  if (!entry) return 0;
  entry->start = start;
  entry->row.key = lane->key;
  describe_alone(&entry->row, &cpu->sleeps.sleeper, &share->holder, share->whole);
  publish_entry(entry, ticket);
  return 0;
}

static __always_inline void finish_sleep(struct lb_cpu* cpu, struct task_struct* task,
                                         const struct lb_sleep* sleep, __u64 charged,
                                         bool by_a_task) {
  __u64 now = bpf_ktime_get_ns();
  __u64 explanation = SHARED(sleep->explanation);
  struct lb_row_key* key = &cpu->account.lanes[LB_LANE_OF_SLEEPS].key;
  *key = (struct lb_row_key){.waiter = sleep->cgroup,
                             .split = config.split_thread ? sleep->tid : 0,
                             .kind = sleep->manner,
                             .kernel_waiter = sleep->kernel,
                             .lane = LB_LANE_OF_SLEEPS};
  cpu->sleeps.sleeper =
      (struct lb_actor){.task = sleep->task, .cgroup = sleep->cgroup, .tid = sleep->tid};
  cpu->sleeps.share = (struct lb_share){.whole = now - sleep->start, .due = excess(now, charged)};
  if (explanation == lb_explanation_word(sleep->start, explanation)) key->part = explanation;
  if (!key->part) {
    key->family = sample_stack(cpu, task, sleep, now);
    key->object = sleep->storage;
    find_candidate(&cpu->sleeps.share.holder, sleep, by_a_task);
  }
  book_sleep(cpu, sleep->start);
}

// This has a frame of its own, which keeps lb_wake's small. Being static, it can take the task.
static __noinline int end_sleep(struct lb_cpu* cpu, struct task_struct* task, int slot,
                                bool by_a_task) {
  struct lb_sleep* sleep = sleep_in(slot);
  if (!sleep) return 0;
  open_lane(&cpu->account.lanes[LB_LANE_OF_SLEEPS]);
  __u64 charged = fenced_swap(sleep->charged, 0);
  // A task that has not left its CPU yet has not slept, and its stack is still in use.
  if (charged && sleep->switches == switches_of(task) && !is_on_cpu(task))
    finish_sleep(cpu, task, sleep, charged, by_a_task);
  close_lane(&cpu->account.lanes[LB_LANE_OF_SLEEPS]);
  if (charged) free_slot(slot);
  return 0;
}
