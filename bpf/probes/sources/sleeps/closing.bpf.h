// Adds a sleep to a row when the sleep ends. If it lasted long enough for the agent to find its
// cause meanwhile, the row's key has the agent's number for that cause. Otherwise the key has the
// hash of the sleeper's stack, and the agent works out the cause from the stack afterwards.
#pragma once

#include "bpf/probes/kernel/memory_limits.bpf.h"
#include "bpf/probes/ledger/booking.bpf.h"
#include "bpf/probes/sources/buckets.bpf.h"
#include "bpf/probes/sources/sleeps/sleep_filter.bpf.h"

TABLE(marks, struct lb_mark, +LB_MARK_BUCKETS* LB_BUCKET_SLOTS);

// How much unused budget for taking sleepers' stacks a CPU can save up. It is small, because one
// task can wake thousands of others with interrupts off, and taking all their stacks would keep
// interrupts off for too long.
#define SLEEP_STACK_SAVINGS (16 * MS)

// A sleep of LONG_SLEEP or more gets its own stack, if the budget allows. Shorter sleeps are put in
// groups of similar ones (see likeness_of()). Each group gets a new stack for every
// SLEEP_PER_SAMPLE of sleeping, or when its last stack is older than MEMO_LIFE.
#define LONG_SLEEP (1 * MS)
#define SLEEP_PER_SAMPLE (10 * MS)
#define MEMO_LIFE (1000 * MS)

static __always_inline __u64 likeness_of(const struct lb_sleep* sleep, bool is_long) {
  __u64 thread = sleep->kernel || config.split_thread ? sleep->tid : 0;
  return mix(mix(mix(0, sleep->cgroup), sleep->storage),
             thread << 32 | (__u64)sleep->syscall << 16 | (__u64)sleep->sleep_flags << 8 | is_long);
}

// Gives the hash of the sleeper's stack. If no stack is taken for this sleep, it gives the hash
// from the last similar sleep, or 0 if there is none. A new stack's number in the ring of stacks
// goes in cpu->sleeps.sleeper.ticket.
static __always_inline __u64 sample_stack(struct lb_cpu* cpu, struct task_struct* task,
                                          const struct lb_sleep* sleep, __u64 now) {
  __u64 duration = now - sleep->start;
  bool is_long = duration >= LONG_SLEEP;
  __u64 likeness = likeness_of(sleep, is_long);
  struct lb_memo* memo = &cpu->sleeps.memos[bounded((likeness >> 40) % LB_MEMOS, LB_MEMOS)];
  bool known = memo->likeness == likeness;
  memo->slept_since += duration;
  bool matters = is_long || config.split_caller;
  bool due = !known || matters || memo->slept_since >= SLEEP_PER_SAMPLE ||
             now - memo->taken_at > MEMO_LIFE;
  __u64 cost = !known ? NEEDED_STACK : matters ? STACK_SEEN_BEFORE : STACK_OF_A_SHORT_WAIT;
  if (due && spend_on_stack(&cpu->account.stack_budgets[LB_LANE_OF_SLEEPS], SLEEP_STACK_SAVINGS,
                            now, cost)) {
    cpu->sleeps.sleeper.ticket = take_stack_of(task);
    *memo = (struct lb_memo){likeness, hash_of_stack(cpu->sleeps.sleeper.ticket), now, 0};
    return memo->stack_hash;
  }
  return known ? memo->stack_hash : 0;
}

// Finds who might be to blame for the sleep: the cgroup whose memory limit was hit, or a FUSE
// server or virus scanner that is waking the sleeper by writing its answer. The agent keeps this
// candidate only if the sleeper's stack shows the matching cause.
VERIFIED_ONCE int find_candidate(struct lb_actor* holder, const struct lb_sleep* sleep,
                                 bool by_a_task) {
  if (!holder || !sleep) return 0;
  if (sleep->sleep_flags & LB_ON_MEMORY) {
    holder->cgroup = limiting_cgroup(sleep->task);
    holder->evidence = LB_BY_LIMIT;
    return 0;
  }
  struct task_struct* waker = bpf_get_current_task_btf();
  if (!by_a_task || (waker->flags & PF_KTHREAD)) return 0;
  __u64 registers = registers_of(bpf_get_current_task());
  if (!(traits_of_call(syscall_in(registers)) & LB_WRITES_FILE)) return 0;
  __u64 written = file_open_as(bpf_get_current_task(), first_argument_in(registers));
  if (is_dev_fuse(written) || is_fanotify(written)) {
    describe_current(holder, waker, LB_IN_TASK);
    holder->evidence = LB_BY_SERVING;
  }
  return 0;
}

// Adds a finished sleep to its row. end_sleep() has put the row's key in `lane`, and the rest in
// cpu->sleeps. A sleep of config.hang_ns or more also goes in the ring of long waits, unless the
// agent is already following it (`is_marked`). The agent reports the end of those itself, so that
// many tasks waking at once do not overrun the ring.
VERIFIED_ONCE int book_sleep(struct lb_cpu* cpu, __u64 start, bool is_marked) {
  if (!cpu) return 0;
  struct lb_lane* lane = &cpu->account.lanes[LB_LANE_OF_SLEEPS];
  struct lb_row_table* table = table_of(&cpu->account, LB_LANE_OF_SLEEPS);
  struct lb_share* share = &cpu->sleeps.share;
  if (!table) return 0;
  int place = add_time(lane, table, share, later(share->whole, 1), start + share->whole);
  if (place >= 0) offer_examples(row_at(place), &cpu->sleeps.sleeper, share);
  if (is_marked || !config.hang_ns || share->whole < config.hang_ns) return 0;
  __u32 ticket = next_ticket(&tickets.long_waits);
  struct lb_long_wait* entry = open_entry(&long_waits, LB_LONG_WAITS - 1, ticket);
  if (!entry) return 0;
  entry->start = start;
  entry->row.key = lane->key;
  describe_alone(&entry->row, &cpu->sleeps.sleeper, &share->holder, share->whole);
  publish_entry(entry, ticket);
  return 0;
}

// If the agent has been following this sleep, it has left an lb_mark for it. This closes that mark,
// and copies the sleep's start from it into `sleep`, and the agent's number for the cause into
// `key`. Gives the time up to which the agent has already counted the sleep, or 0 if there was no
// open mark.
VERIFIED_ONCE __u64 close_mark(struct lb_sleep* sleep, struct lb_row_key* key) {
  if (!sleep || !key) return 0;
  __u32 first = config.bucket_mask + 1;
  int slot = find_in_bucket(first + lb_bucket_of(sleep->tid, LB_MARK_BUCKETS - 1), sleep->tid);
  struct lb_mark* mark = slot < 0 ? 0 : entry_of(&marks, slot - first * LB_BUCKET_SLOTS);
  if (!mark || !load_acquire(mark->charged) || mark->switches != (__u32)sleep->switches) return 0;
  __u64 start = mark->start;
  __u32 explanation = SHARED(mark->explanation);
  SHARED(mark->ended) = sleep->seen_at;
  __u64 charged = fenced_swap(mark->charged, 0);
  if (!charged) return 0;
  sleep->start = start;
  key->part = explanation;
  return charged;
}

// Adds the sleep that find_sleep() has described in cpu->sleeps.sleep to its row. This is not
// inlined, to keep lb_wake's stack frame small. It is static rather than VERIFIED_ONCE, so that the
// verifier lets it take a pointer to a task.
static __noinline int end_sleep(struct lb_cpu* cpu, struct task_struct* task, bool by_a_task) {
  struct lb_sleep* sleep = &cpu->sleeps.sleep;
  struct lb_lane* lane = &cpu->account.lanes[LB_LANE_OF_SLEEPS];
  struct lb_row_key* key = &lane->key;
  __u64 now = sleep->seen_at;
  sleep->start = later(sleep->start, SHARED(clocks.attached_at));
  if (sleep->start >= now) return 0;
  *key = (struct lb_row_key){.waiter = sleep->cgroup,
                             .split = config.split_thread ? sleep->tid : 0,
                             .kind = sleep->sleep_flags,
                             .kernel_waiter = sleep->kernel,
                             .lane = LB_LANE_OF_SLEEPS};
  __u64 charged = now - sleep->start < LB_SHORTEST_MARKED_NS ? 0 : close_mark(sleep, key);
  if (key->part == LB_NOT_BLOCKED) return 0;
  cpu->sleeps.sleeper =
      (struct lb_actor){.task = sleep->task, .cgroup = sleep->cgroup, .tid = sleep->tid};
  cpu->sleeps.share = (struct lb_share){.whole = now - sleep->start,
                                        .due = excess(now, later(charged, sleep->start))};
  if (!key->part) {
    key->family = sample_stack(cpu, task, sleep, now);
    key->object = sleep->storage;
    key->may_be_idle = sleep->kernel || (sleep->sleep_flags & LB_LIGHTLY);
    find_candidate(&cpu->sleeps.share.holder, sleep, by_a_task);
  }
  open_lane_with_fence(lane);
  book_sleep(cpu, sleep->start, charged != 0);
  close_lane(lane);
  return 0;
}
