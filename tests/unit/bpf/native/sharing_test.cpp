// Tests the probes' use of memory that all CPUs share: how many shared cache lines one wait writes,
// and the pool from which every CPU takes its rows.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <set>
#include <span>

#include "bpf/tracer/row_drain.h"
#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

class Sharing : public ::testing::Test, public Machine {
 protected:
  using Step = std::function<void()>;

  // Counts the shared cache lines that the steps of one wait change. Per-CPU data and rows are not
  // counted, since only one CPU writes them. Nor are stacks, since few waits get one. The wait is
  // run three times and only the last is counted, because the first two set up the lock's history
  // of holders and use up the budget for stacks.
  static std::size_t lines_written_by(const std::vector<Step>& wait) {
    constexpr std::size_t kLine = 64;
    const std::span shared(reinterpret_cast<const char*>(native.buckets),
                           reinterpret_cast<const char*>(native.row_tables));
    std::set<std::size_t> lines;
    for (int round = 0; round < 3; ++round) {
      lines.clear();
      for (const Step& step : wait) {
        const std::vector<char> before(shared.begin(), shared.end());
        pass(5 * kUs);
        step();
        for (std::size_t at = 0; at < shared.size(); at += kLine) {
          if (std::memcmp(&before[at], &shared[at], kLine) != 0) lines.insert(at);
        }
      }
    }
    return lines.size();
  }

  std::vector<Step> sleep_on_the_rwsem() {
    return {[this] {
              rwsem.count.counter = 3;
              rwsem.owner.counter = holder.address();
              begin(waiter, &rwsem, LB_WRITE);
              sleep(waiter);
            },
            [this] {
              rwsem = {};
              wake(holder, waiter, "rwsem_wake");
            },
            [this] { end(waiter, &rwsem); }};
  }

  __u32 spinlock = 1;
  rw_semaphore rwsem{};
  Thread& holder = add_thread();
  Thread& waiter = add_thread();
};

TEST_F(Sharing, ASpinWithNobodyBehindWritesNoSharedLine) {
  EXPECT_EQ(lines_written_by({[this] { begin(waiter, &spinlock, LB_SPIN); },
                              [this] { end(waiter, &spinlock); }}),
            0);
}

TEST_F(Sharing, ASleepWritesItsSlotAndItsLocksHistory) {
  EXPECT_EQ(lines_written_by(sleep_on_the_rwsem()), 7);
}

TEST_F(Sharing, ASleepOnARestingLockWritesOnlyItsOwnSlot) {
  config.evidence_price = 1000 * kMs;
  EXPECT_EQ(lines_written_by(sleep_on_the_rwsem()), 2);
  EXPECT_EQ(reasons_of(waiter)[LB_SAMPLED], 20 * kUs);
}

TEST_F(Sharing, LongWaitsKeepTheirHolderWhenMoreEndThanATableHolds) {
  constexpr std::size_t kWaits = 2000;
  for (std::size_t i = 0; i < kWaits; ++i) {
    ++waiter.node.id;
    const std::vector<Step> steps = sleep_on_the_rwsem();
    steps[0]();
    pass(60 * kMs);
    steps[1]();
    end_and_leave_rows(waiter, &rwsem);
  }
  const auto rows = bpf::RowDrain(native.cpus, native.row_tables, native.row_pool).drain();
  const auto is_blamed = [&](const lb_row& row) {
    return row.key.detail == LB_EXACT && row.key.holder == holder.node.id && row.total == 60 * kMs;
  };
  EXPECT_EQ(std::ranges::count_if(rows, is_blamed), kWaits);
  EXPECT_EQ(std::ranges::count(native.row_pool, 1, &lb_pooled_row::taken), 0);
}

TEST_F(Sharing, WithThePoolUsedUpTimeIsStillKept) {
  for (lb_pooled_row& row : native.row_pool) row.taken = 1;
  begin(waiter, &spinlock, LB_SPIN);
  pass(7 * kUs);
  end_and_leave_rows(waiter, &spinlock);
  const lb_lane& lane = native.cpus[waiter.cpu].account.lanes[LB_LANE_OF_LOCKS];
  const lb_row& last = native.row_pool[native.row_tables[lane.table].places[LB_ROWS - 1]].row;
  EXPECT_EQ(std::tuple(last.total, last.count, last.key.detail, lane.lost_rows),
            std::tuple(7 * kUs, 1, LB_TOTAL_ONLY, 1));
}

}  // namespace
}  // namespace lockblame::simulated
