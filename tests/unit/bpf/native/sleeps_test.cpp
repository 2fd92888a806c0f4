// Tests which sleeps the probes time, and what they add to the rows for each.
#include <gtest/gtest.h>
#include <sys/syscall.h>

#include "bpf/arch/arch.h"
#include "bpf/tracer/row_drain.h"
#include "bpf/tracer/sleeps/marks.h"
#include "bpf/tracer/words.h"
#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

enum : unsigned { kLight = 1, kDeep = 2, kKillable = 0x102, kIdle = 0x402 };

class Sleeps : public testing::Test {
 protected:
  Sleeps() { bpf::arch::describe_syscalls(config.call_traits); }

  void fall_asleep(unsigned state, __u64 syscall) {
    sleeper.registers[2] = syscall;
    Machine::sleep(sleeper, state);
  }

  std::vector<lb_row> wake_after(__u64 time) {
    Machine::pass(time);
    machine.wake(waker, sleeper, "complete_signal");
    return bpf::RowDrain(native.cpus, native.row_tables, native.row_pool).drain();
  }

  // Puts a mark on the sleep that has just begun, as the agent does for a sleep that it follows.
  // `explanation` is the agent's number for the sleep's cause. See lb_mark.
  bpf::Marks::Slot mark(std::uint32_t explanation) {
    const lb_sleep sleep{.switches = sleeper.task.nvcsw,
                         .start = Machine::now(),
                         .tid = static_cast<__u32>(sleeper.task.pid)};
    const bpf::Marks::Slot slot = marks.room_for(sleep).value();
    marks.put(slot, sleep, explanation);
    return slot;
  }

  static bpf::Instant now() { return bpf::Instant(bpf::Nanos(Machine::now())); }

  bpf::Marks marks{std::span(native.buckets).last(LB_MARK_BUCKETS), native.marks};
  Machine machine;
  Thread& sleeper = machine.add_thread();
  Thread& waker = machine.add_thread();
};

TEST_F(Sleeps, ABlockedOneIsBookedWithItsStackAndNoHolder) {
  for (const unsigned state : {kDeep, kKillable, kLight}) {
    fall_asleep(state, SYS_openat);
    const auto rows = wake_after(7 * kMs);
    ASSERT_EQ(rows.size(), 1);
    EXPECT_EQ(rows[0].total, 7 * kMs);
    EXPECT_EQ(rows[0].key.waiter, sleeper.id());
    EXPECT_EQ(rows[0].key.holder, 0);
    EXPECT_EQ(rows[0].key.kind, state == kLight ? LB_LIGHTLY : LB_DEEPLY);
    EXPECT_NE(rows[0].waiter.ticket, 0);
  }
}

TEST_F(Sleeps, ARowMarksTheLastInstantsThatItsWaitsCovered) {
  for (const __u64 instants : {1, 63, 64, 65, 200, 256, 700}) {
    fall_asleep(kDeep, SYS_openat);
    const __u64 first = Machine::now() >> LB_INSTANT_SHIFT;
    const __u64 last = first + instants;
    bpf::Instants covered;
    for (__u64 i = 0; i < std::min<__u64>(instants, 256); ++i)
      covered.set((last - i) % covered.size());
    const lb_row row = wake_after(instants << LB_INSTANT_SHIFT).at(0);
    EXPECT_EQ(bpf::totals_of(row).instants, covered);
    EXPECT_EQ((row.unmarked.to - row.unmarked.from) >> LB_INSTANT_SHIFT,
              instants - covered.count());
  }
}

TEST_F(Sleeps, WaitingForWorkIsNotBeingBlocked) {
  for (const auto& [state, syscall] :
       {std::pair(kLight, SYS_futex), std::pair(kLight, SYS_read), std::pair(kIdle, SYS_openat),
        std::pair(kKillable, SYS_vfork)}) {
    fall_asleep(state, syscall);
    EXPECT_TRUE(wake_after(kMs).empty()) << syscall;
  }
}

TEST_F(Sleeps, TheWakeUpOfATaskThatAwaitsWorkTouchesNoTable) {
  fall_asleep(kLight, SYS_futex);
  wake_after(kMs);
  EXPECT_EQ(native.cpus[waker.cpu].meters[LB_METER_OF_WAKE_UPS].runs, 0);
}

TEST_F(Sleeps, AnInterruptibleWaitForALockInSuchACallStillGetsItsRelease) {
  mutex lock{.owner = {waker.address() | 1}};
  sleeper.registers[2] = SYS_recvmsg;
  sleeper.task.__state = kLight;
  Machine::begin(sleeper, &lock, LB_MUTEX);
  fall_asleep(kLight, SYS_recvmsg);
  Machine::pass(5 * kMs);
  lock.owner.counter = 1;
  machine.wake(waker, sleeper, "__mutex_unlock_slowpath");
  machine.end(sleeper, &lock);
  EXPECT_EQ(machine.take_charges(sleeper), (Charges{{waker.id(), 5 * kMs}}));
}

TEST_F(Sleeps, ATaskInItsRunQueueSleepsOnlyIfItsDequeueIsDelayed) {
  sleeper.task.on_rq = 1;
  fall_asleep(kDeep, SYS_openat);
  EXPECT_TRUE(wake_after(kMs).empty());
  sleeper.task.se.sched_delayed = 1;
  fall_asleep(kDeep, SYS_openat);
  EXPECT_EQ(wake_after(kMs).at(0).total, kMs);
}

TEST_F(Sleeps, OneThatWasMovedToAnotherCpuIsTimedFromItsLastRun) {
  Machine::run_after(sleeper, 0);
  Machine::pass(sleeper.task.se.sum_exec_runtime = 3 * kMs);
  fall_asleep(kDeep, SYS_openat);
  sleeper.task.se.exec_start = 0;
  EXPECT_EQ(wake_after(7 * kMs).at(0).total, 7 * kMs);
}

TEST_F(Sleeps, TimeInInterruptsAndTheDriftOfClocksAreNotSleep) {
  constexpr __u64 kInInterrupts = 100 * kMs;
  constexpr __u64 kSinceReading = 4 << LB_GROWTH_SHIFT;
  sleeper.queue.rq->clock = kInInterrupts;
  clocks.readings[0].at = Machine::now();
  clocks.readings[0].growth = 5000;
  Machine::pass(kSinceReading - kMs);
  fall_asleep(kDeep, SYS_openat);
  sleeper.task.se.exec_start -= kInInterrupts + 4 * 5000ULL;
  EXPECT_EQ(wake_after(kMs).at(0).total, kMs);
}

TEST_F(Sleeps, NoTimeFromBeforeTheProbesIsBooked) {
  fall_asleep(kDeep, SYS_openat);
  Machine::pass(100 * kMs);
  clocks.attached_at = Machine::now();
  EXPECT_EQ(wake_after(kMs).at(0).total, kMs);
}

TEST_F(Sleeps, WithRowsUsedUpOnlyThoseThatAreCertainlyBlockedKeepTheirTime) {
  for (const auto& [state, rows] : {std::pair(kLight, 0), std::pair(kDeep, 1)}) {
    for (lb_pooled_row& row : native.row_pool) row.taken = 1;
    fall_asleep(state, SYS_openat);
    EXPECT_EQ(wake_after(kMs).size(), rows);
  }
  EXPECT_EQ(native.cpus[waker.cpu].account.lanes[LB_LANE_OF_SLEEPS].lost_rows, 2);
}

TEST_F(Sleeps, AMassWakeUpUnwindsFewWhateverTheSplit) {
  config.split_caller = 1;
  const __u32 before = tickets.stacks;
  for (int i = 0; i < 1000; ++i) {
    sleeper.node.id += i % 2;
    fall_asleep(kDeep, SYS_openat);
    sleeper.task.se.exec_start -= 20 * kMs;
    clocks.attached_at = 1;
    machine.wake(waker, sleeper, "complete_signal");
  }
  EXPECT_GE(tickets.stacks - before, 8);
  EXPECT_LE(tickets.stacks - before, 16);
}

TEST_F(Sleeps, NoTimeIsAlsoAWaitForALock) {
  mutex lock{};
  Machine::begin(sleeper, &lock, LB_MUTEX);
  fall_asleep(kDeep, SYS_openat);
  EXPECT_TRUE(wake_after(kMs).empty());
}

TEST_F(Sleeps, AMarkedOneIsBookedWithItsExplanationAndOnlyTheTimeThatIsLeft) {
  fall_asleep(kDeep, SYS_openat);
  const auto slot = mark(5);
  Machine::pass(2 * kMs);
  EXPECT_EQ(marks.charge(slot, now()), bpf::Nanos(2 * kMs));
  const lb_row row = wake_after(kMs).at(0);
  EXPECT_EQ(std::tuple(row.key.part, row.total, row.max), std::tuple(5, kMs, 3 * kMs));
  EXPECT_EQ(marks.charge(slot, now()), std::nullopt);
  EXPECT_EQ(marks.remove(slot), now());
}

TEST_F(Sleeps, AMarkServesOnlyItsOwnSleep) {
  fall_asleep(kDeep, SYS_openat);
  const auto slot = mark(5);
  Machine::pass(100 * kMs);
  fall_asleep(kDeep, SYS_openat);
  const lb_row row = wake_after(2 * kMs).at(0);
  EXPECT_EQ(std::tuple(row.key.part, row.total), std::tuple(0, 2 * kMs));
  EXPECT_EQ(marks.remove(slot), std::nullopt);
}

TEST_F(Sleeps, OneThatIsMarkedAsIdleIsNotBooked) {
  fall_asleep(kLight, SYS_openat);
  mark(LB_NOT_BLOCKED);
  EXPECT_TRUE(wake_after(100 * kMs).empty());
}

TEST_F(Sleeps, NoCrowdTakesAllTheMarks) {
  __u32 tid = 0;
  const auto sleep_of = [&](__u64 cgroup) {
    return lb_sleep{.cgroup = cgroup, .start = 1, .tid = ++tid};
  };
  std::size_t marked = 0;
  // The table has room for 32,768 marks. First 100,000 sleepers of one cgroup ask for a mark, and
  // then 100,000 spread over 300 cgroups. Each time, a new cgroup must still find room afterwards.
  for (const __u64 cgroups : {1, 300}) {
    for (__u64 i = 0; i < 100'000; ++i) {
      const lb_sleep sleep = sleep_of(1 + i % cgroups);
      const auto slot = marks.room_for(sleep);
      if (slot) marks.put(*slot, sleep, 1);
      marked += slot ? 1 : 0;
    }
    EXPECT_GT(marked, cgroups == 1 ? 15'000 : 24'000);
    for (int i = 0; i < LB_MARK_BUCKETS; ++i) ASSERT_TRUE(marks.room_for(sleep_of(999)));
  }
}

TEST_F(Sleeps, ShortOnesAreAllCountedAndSeldomUnwound) {
  const __u32 before = tickets.stacks;
  __u64 total = 0;
  for (int i = 0; i < 1000; ++i) {
    fall_asleep(kDeep, SYS_openat);
    const lb_row row = wake_after(50 * kUs).at(0);
    EXPECT_NE(row.key.family, 0);
    total += row.total;
  }
  EXPECT_EQ(total, 50 * kMs);
  EXPECT_LE(tickets.stacks - before, 6);
}

}  // namespace
}  // namespace lockblame::simulated
