// Measures what the probes cost on a simulated host whose 192 CPUs all queue for one lock. A "win"
// is one waiter getting the lock. A lock's "history" is the probes' shared record of who held it.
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
// Wins in this first part of a run are not counted. A lock starts with a saved-up budget for
// recording its holders, and this is time enough to spend it.
constexpr __u64 kWarmUp = 20 * kMs;
constexpr __u64 kBetweenDrains = 100 * kMs;
constexpr std::size_t kCacheLine = 64;

struct Kind {
  const char* name;
  unsigned flags;
  const char* unlock;  // the kernel function that wakes the next waiter; null if waiters spin
};

void PrintTo(const Kind& kind, std::ostream* out) {
  *out << kind.name;
}

struct Cost {
  __u64 wins = 0;
  __u64 lines_written = 0;  // cache lines of the lock's history that changed, summed over the wins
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

  // Passes the lock from CPU to CPU for 100 ms, which is how long the agent waits between two
  // collections of the probes' rows.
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

  // Writes the lock's memory as the kernel would for this owner. Every kind of lock keeps its state
  // in its first word, and an rwsem also keeps its owner in the second.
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

  // Passes the lock to the first thread in the queue, and returns how long that thread has waited.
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
  // The probes stop recording the holders of so hot a lock. But each writer that wins an rwsem
  // still writes one cache line, so that waiting readers can blame it: see note_spared_writer().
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
