// What a hot lock costs on a host with 192 CPUs, all of which queue for it.
#include <gtest/gtest.h>

#include <cstring>
#include <iostream>
#include <span>

#include "bpf/tracer/config.h"
#include "bpf/tracer/row_drain.h"
#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

constexpr __u64 kHold = 2 * kUs;
constexpr __u64 kWarmUp = 20 * kMs;  // in which the lock spends its savings
constexpr __u64 kBetweenDrains = 100 * kMs;
constexpr std::size_t kCacheLine = 64;

struct Kind {
  const char* name;
  unsigned flags;
  const char* unlock;  // the function that wakes the next waiter, if that sleeps
};

void PrintTo(const Kind& kind, std::ostream* out) {
  *out << kind.name;
}

struct Cost {
  __u64 wins = 0;
  __u64 lines_written = 0;  // of the lock's history, by the lock's holder
  __u64 waited = 0;
  __u64 booked = 0;
  __u32 stacks = 0;
};

class LargeHost : public testing::TestWithParam<Kind>, public Machine {
 protected:
  LargeHost() {
    bpf::set_budgets(config, NATIVE_CPUS);
    ring_size = std::exchange(config.stack_mask, NATIVE_STACKS - 1) + 1;
    for (int cpu = 0; cpu < NATIVE_CPUS; ++cpu) {
      Thread& thread = add_thread();
      thread.node.id = 1000 + cpu % 4;
      join_queue(thread);
    }
  }

  // Gives the lock to each CPU in turn, for as long as the agent leaves between two drains.
  Cost storm() {
    Cost cost;
    const __u32 stacks = tickets.stacks;
    const __u64 start = now();
    while (now() < start + kBetweenDrains) {
      const std::array before = std::to_array(native.lock_sets);
      cost.waited += hand_over();
      if (now() < start + kWarmUp) continue;
      ++cost.wins;
      for (std::size_t at = 0; at < sizeof before; at += kCacheLine) {
        cost.lines_written +=
            std::memcmp(reinterpret_cast<const char*>(before.data()) + at,
                        reinterpret_cast<const char*>(native.lock_sets) + at, kCacheLine) != 0
                ? 1
                : 0;
      }
    }
    for (const lb_row& row : bpf::RowDrain(native.cpus, native.row_tables, native.row_pool).drain())
      cost.booked += row.total;
    cost.stacks = tickets.stacks - stacks;
    return cost;
  }

  static __u64 losses() {
    __u64 lost = 0;
    for (const lb_cpu& cpu : native.cpus)
      lost += cpu.account.lost_waits + cpu.account.lanes[LB_LANE_OF_LOCKS].lost_rows;
    return lost;
  }

  __u32 ring_size = 0;

 private:
  void join_queue(Thread& thread) {
    begin(thread, lock_.data(), GetParam().flags);
    if (GetParam().unlock != nullptr) sleep(thread);
    queue_.emplace_back(&thread, now());
  }

  // Each kind has its state in its first word, and an rwsem its owner in the second.
  void set_owner(const Thread* owner) {
    const long task = owner != nullptr ? owner->address() : 0;
    const unsigned flags = GetParam().flags;
    if (flags == LB_MUTEX) {
      lock_ = {task | 1};
    } else {
      lock_ = {flags == LB_WRITE ? 2 + (task != 0 ? 1 : 0) : 1 << 16 | 1,
               flags == LB_WRITE ? task : 0};
    }
  }

  // Gives how long the winner has waited.
  __u64 hand_over() {
    pass(kHold);
    const auto [winner, since] = queue_.front();
    queue_.pop_front();
    set_owner(nullptr);
    if (GetParam().unlock != nullptr)
      wake(holder_ != nullptr ? *holder_ : *queue_.back().first, *winner, GetParam().unlock);
    run_after(*winner, 0);
    set_owner(winner);
    native.cpu = winner->cpu;
    native.current = &winner->task;
    lb_end(nullptr, lock_.data(), 0);
    if (holder_ != nullptr) join_queue(*holder_);
    holder_ = winner;
    return now() - since;
  }

  std::array<long, 8> lock_{};
  std::deque<std::pair<Thread*, __u64>> queue_;
  Thread* holder_ = nullptr;
};

TEST_P(LargeHost, AHotLockRestsAndLosesNothing) {
  const Cost cost = storm();
  const double lines = static_cast<double>(cost.lines_written) / static_cast<double>(cost.wins);
  std::cout << GetParam().name << ": " << lines << " lines of history written for each win, "
            << cost.stacks << " stacks for " << cost.wins << " wins\n";
  // The last winner of an rwsem notes itself in one line, for the readers that may be behind it.
  EXPECT_LT(lines, GetParam().flags == LB_WRITE ? 1.1 : 0.1);
  EXPECT_EQ(cost.booked, cost.waited);
  EXPECT_LT(cost.stacks, ring_size / 2);
  EXPECT_EQ(losses(), 0);
}

TEST_P(LargeHost, WithoutItsOwnBudgetEachWinWouldWriteTheHistory) {
  config.lock_evidence_price = 0;
  const Cost cost = storm();
  EXPECT_GT(cost.lines_written, 2 * cost.wins);
}

INSTANTIATE_TEST_SUITE_P(
    Storms, LargeHost,
    testing::Values(Kind{"Spinlock", LB_SPIN, nullptr}, Kind{"Rwlock", LB_SPIN | LB_WRITE, nullptr},
                    Kind{"Mutex", LB_MUTEX, "__mutex_unlock_slowpath"},
                    Kind{"Rwsem", LB_WRITE, "rwsem_wake"},
                    Kind{"PercpuRwsem", LB_PERCPU | LB_WRITE, "percpu_rwsem_wake_function"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace lockblame::simulated
