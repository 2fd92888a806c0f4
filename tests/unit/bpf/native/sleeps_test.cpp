// Which sleeps the probes time, and what they book for them.
#include <gtest/gtest.h>
#include <sys/syscall.h>

#include "bpf/arch/arch.h"
#include "bpf/tracer/row_drain.h"
#include "bpf/tracer/words.h"
#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

enum : unsigned { kLight = 1, kDeep = 2, kKillable = 0x102, kIdle = 0x402 };

class Sleeps : public testing::Test {
 protected:
  Sleeps() { bpf::arch::describe_syscalls(config.call_traits); }

  void fall_asleep(unsigned state, __u64 syscall, bool preempted = false) {
    native.registers[sleeper.task.pid % NATIVE_CPUS][2] = syscall;
    native.current = &sleeper.task;
    sleeper.task.__state = state;
    sleeper.task.nvcsw++;
    lb_switch(nullptr, preempted, &sleeper.task);
    sleeper.task.on_cpu = 0;
  }

  std::vector<lb_row> wake_after(__u64 time) {
    Machine::pass(time);
    machine.wake(waker, sleeper, "complete_signal");
    return bpf::RowDrain(native.cpus, native.row_tables, native.row_pool).drain();
  }

  static lb_sleep& slot() {
    return *std::ranges::find_if(native.sleeps, [](auto& each) { return each.charged != 0; });
  }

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
    const __u64 last = (slot().start >> LB_INSTANT_SHIFT) + instants;
    bpf::Instants covered;
    for (__u64 i = 0; i < std::min<__u64>(instants, 256); ++i)
      covered.set((last - i) % covered.size());
    EXPECT_EQ(bpf::totals_of(wake_after(instants << LB_INSTANT_SHIFT).at(0)).instants, covered);
  }
}

TEST_F(Sleeps, WaitingForWorkIsNotBeingBlocked) {
  for (const auto& [state, syscall] :
       {std::pair(kLight, SYS_futex), std::pair(kLight, SYS_read), std::pair(kIdle, SYS_openat),
        std::pair(kKillable, SYS_vfork)}) {
    fall_asleep(state, syscall);
    EXPECT_TRUE(wake_after(kMs).empty()) << syscall;
  }
  fall_asleep(kDeep, SYS_openat, true);
  EXPECT_TRUE(wake_after(kMs).empty());
}

TEST_F(Sleeps, NoTimeIsAlsoAWaitForALock) {
  mutex lock{};
  Machine::begin(sleeper, &lock, LB_MUTEX);
  fall_asleep(kDeep, SYS_openat);
  EXPECT_TRUE(wake_after(kMs).empty());
}

TEST_F(Sleeps, OneWhoseWakeUpWasMissedIsNotChargedForTheNext) {
  fall_asleep(kDeep, SYS_openat);
  fall_asleep(kLight, SYS_futex);
  EXPECT_TRUE(wake_after(100 * kMs).empty());
  fall_asleep(kDeep, SYS_openat);
  Machine::pass(100 * kMs);
  fall_asleep(kDeep, SYS_openat);
  EXPECT_EQ(wake_after(kMs).at(0).total, kMs);
}

TEST_F(Sleeps, AnExplanationServesOnlyItsOwnSleep) {
  fall_asleep(kDeep, SYS_openat);
  const __u64 word = slot().explanation = lb_explanation_word(slot().start, 5);
  slot().charged += 2 * kMs;
  const lb_row row = wake_after(3 * kMs).at(0);
  EXPECT_EQ(std::tuple(row.key.part, row.total, row.max), std::tuple(5, kMs, 3 * kMs));
  fall_asleep(kDeep, SYS_openat);
  slot().explanation = word;
  EXPECT_EQ(wake_after(kMs).at(0).key.part, 0);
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
