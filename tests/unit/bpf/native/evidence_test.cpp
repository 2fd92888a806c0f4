// Tests each rule in docs/dev/lock-holders.md. A test acts out what the kernel would do, step by
// step, and calls the probes' own code at each tracepoint.
#include <gtest/gtest.h>

#include <array>
#include <cerrno>

#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {
namespace {

constexpr unsigned kMutexSpin = LB_MUTEX | LB_SPIN;
constexpr long kHasWaiters = 1;
constexpr long kPickup = 4;
constexpr long kReaderOwned = 1;
constexpr long kRwsemWriter = 1;
constexpr long kRwsemWaiters = 2;
constexpr long kRwsemReader = 256;

class Evidence : public ::testing::Test, public Machine {
 protected:
  void sleep_on_mutex(Thread& waiter) {
    begin(waiter, &guard, kMutexSpin);
    guard.owner.counter |= kHasWaiters;
    begin(waiter, &guard, LB_MUTEX);
    sleep(waiter);
  }

  void sleep_on_rwsem(Thread& waiter, unsigned mode) {
    rwsem.count.counter |= kRwsemWaiters;
    begin(waiter, &rwsem, mode);
    sleep(waiter);
  }

  // Lets the probes measure how far the scheduler's clock is behind their own. They do that when a
  // woken waiter ends its wait, so this acts out a wait for an unrelated lock, such as a busy host
  // has all the time. `just_arrived` must be a thread that has only just got its CPU.
  void measure_clocks(const Thread& just_arrived) {
    Thread& passer = add_thread();
    struct semaphore unrelated{};
    begin(passer, &unrelated, 0);
    wake(other, passer, "up");
    passer.task.sched_info = just_arrived.task.sched_info;
    end(passer, &unrelated);
  }

  void read_lock(const Thread& reader) {
    rwsem.count.counter += kRwsemReader;
    rwsem.owner.counter = reader.address() | kReaderOwned;
  }

  void win_mutex(Thread& winner) {
    guard.owner.counter = winner.address() | (guard.owner.counter & kHasWaiters);
    end(winner, &guard);
  }

  struct mutex guard{};
  rw_semaphore rwsem{};
  __u32 spinlock = 1;
  Thread& holder = add_thread();
  Thread& victim = add_thread();
  Thread& other = add_thread();
};

TEST_F(Evidence, TheOwnerWordExplainsASpinInWhichNothingElseHappened) {
  guard.owner.counter = holder.address();
  begin(victim, &guard, kMutexSpin);
  pass(30 * kUs);
  win_mutex(victim);
  EXPECT_EQ(take_charges(victim), (Charges{{holder.id(), 30 * kUs}}));
  EXPECT_EQ(evidence_against(holder), LB_BY_OWNER);
}

TEST_F(Evidence, TheOwnerWordSeenTwiceExplainsASleepThatGoesOn) {
  guard.owner.counter = holder.address();
  sleep_on_mutex(victim);
  pass(500 * kMs);
  EXPECT_EQ(look(victim, true).row.key.holder, holder.id());
  EXPECT_EQ(take_charges(victim), (Charges{{holder.id(), 500 * kMs}}));
  EXPECT_EQ(evidence_against(holder), LB_BY_OWNER);
}

TEST_F(Evidence, ANewOwnerHasOnlyTheTimeSinceItWasFirstSeen) {
  rwsem = {.count = {kRwsemWriter}, .owner = {holder.address()}};
  sleep_on_rwsem(victim, LB_READ);
  pass(100 * kMs);
  rwsem.owner.counter = other.address();
  look(victim);
  pass(40 * kMs);
  look(victim, true);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 100 * kMs}, {other.id(), 40 * kMs}}));
}

TEST_F(Evidence, TheOwnerWordProvesNothingBehindAnotherSpinner) {
  guard = {.owner = {holder.address()}, .osq = {{1}}};
  begin(victim, &guard, kMutexSpin);
  pass(30 * kUs);
  win_mutex(victim);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 30 * kUs}}));
}

TEST_F(Evidence, AReaderInTheOwnerWordIsOnlyASuspect) {
  read_lock(holder);
  sleep_on_rwsem(victim, LB_WRITE);
  pass(200 * kMs);
  const lb_inspection& seen = look(victim, true);
  EXPECT_EQ(seen.row.key.holder, holder.id());
  EXPECT_EQ(seen.row.key.reason, LB_READERS);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 200 * kMs}}));
}

TEST_F(Evidence, AHandoverExplainsASpinFromOneWinToTheNext) {
  spinlock |= 1 << 16;
  begin(holder, &spinlock, LB_SPIN);
  begin(victim, &spinlock, LB_SPIN);
  pass(5 * kUs);
  end(holder, &spinlock);
  pass(20 * kUs);
  spinlock = 1;
  end(victim, &spinlock);
  EXPECT_EQ(take_charges(holder), (Charges{{0, 5 * kUs}}));
  EXPECT_EQ(take_charges(victim), (Charges{{0, 5 * kUs}, {holder.id(), 20 * kUs}}));
  EXPECT_EQ(evidence_against(holder), LB_BY_HANDOVER);
}

TEST_F(Evidence, AWinFromBeforeTheSpinProvesNothing) {
  spinlock |= 1 << 16;
  begin(holder, &spinlock, LB_SPIN);
  pass(5 * kUs);
  end(holder, &spinlock);
  pass(100 * kUs);
  begin(victim, &spinlock, LB_SPIN);
  pass(20 * kUs);
  end(victim, &spinlock);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 20 * kUs}}));
}

TEST_F(Evidence, AMutexSpinnerBlamesTheOwnerAndThenTheSpinnerAhead) {
  guard.owner.counter = holder.address();
  begin(other, &guard, kMutexSpin);
  guard.osq.tail.counter = 1;
  begin(victim, &guard, kMutexSpin);
  pass(10 * kUs);
  win_mutex(other);
  pass(30 * kUs);
  guard.osq.tail.counter = 0;
  win_mutex(victim);
  EXPECT_EQ(take_charges(victim), (Charges{{holder.id(), 10 * kUs}, {other.id(), 30 * kUs}}));
  EXPECT_EQ(evidence_against(other), LB_BY_HANDOVER);
}

TEST_F(Evidence, AReleaseExplainsASleepButNotTheWaitForACpu) {
  read_lock(holder);
  sleep_on_rwsem(victim, LB_WRITE);
  pass(50 * kMs);
  rwsem.count.counter = kRwsemWaiters;
  wake(holder, victim, "rwsem_wake");
  pass(7 * kMs);
  run_after(victim, 7 * kMs);
  end(victim, &rwsem);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 7 * kMs}, {holder.id(), 50 * kMs}}));
  EXPECT_EQ(evidence_against(holder), LB_BY_RELEASE);
}

TEST_F(Evidence, ASignalIsNoRelease) {
  read_lock(holder);
  sleep_on_rwsem(victim, LB_WRITE);
  pass(50 * kMs);
  wake(other, victim, "complete_signal");
  end(victim, &rwsem, -EINTR);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 50 * kMs}}));
}

TEST_F(Evidence, AnInterruptDoesNotImplicateTheTaskBeneathIt) {
  read_lock(holder);
  sleep_on_rwsem(victim, LB_WRITE);
  pass(50 * kMs);
  wake_from_interrupt(other, victim, "rwsem_wake");
  end(victim, &rwsem);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 50 * kMs}}));
}

TEST_F(Evidence, ASemaphoreHasNoHolder) {
  struct semaphore counted{};
  begin(victim, &counted, 0);
  sleep(victim);
  pass(50 * kMs);
  wake(other, victim, "up");
  end(victim, &counted);
  EXPECT_EQ(reasons_of(victim), (Charges{{LB_NO_OWNER, 50 * kMs}}));
}

TEST_F(Evidence, AThiefsReleaseDoesNotProveTheHoldBeforeIt) {
  rwsem = {.count = {kRwsemWriter}, .owner = {holder.address()}};
  sleep_on_rwsem(victim, LB_READ);
  pass(50 * kMs);
  rwsem = {.count = {kRwsemReader}};
  wake(other, victim, "rwsem_wake");
  end(victim, &rwsem);
  EXPECT_EQ(reasons_of(victim), (Charges{{LB_UNSEEN, 50 * kMs}}));
}

TEST_F(Evidence, AWaiterThatWasHandedAMutexIsNextInLineAndNoHolder) {
  guard.owner.counter = holder.address();
  sleep_on_mutex(other);
  sleep_on_mutex(victim);
  pass(10 * kMs);
  guard.owner.counter = other.address() | kHasWaiters | kPickup;
  wake(holder, other, "__mutex_unlock_slowpath");
  pass(300 * kMs);
  const lb_row_key seen = look(victim, true).row.key;
  EXPECT_EQ(seen.holder, other.id());
  EXPECT_EQ(seen.reason, LB_QUEUE);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 300 * kMs}, {holder.id(), 10 * kMs}}));
  EXPECT_EQ(reasons_of(victim), (Charges{{LB_QUEUE, 300 * kMs}}));
  EXPECT_EQ(look(other, true).row.key.reason, LB_WAKEUP);
  EXPECT_EQ(reasons_of(other), (Charges{{LB_WAKEUP, 300 * kMs}}));
}

TEST_F(Evidence, AHoldStaysWithTheCgroupInWhichItWasFirstSeen) {
  const __u64 first = holder.id();
  guard.owner.counter = holder.address();
  sleep_on_mutex(victim);
  pass(20 * kMs);
  holder.node.id = 999;
  guard.owner.counter = kHasWaiters;
  wake(holder, victim, "__mutex_unlock_slowpath");
  run_after(victim, 0);
  win_mutex(victim);
  EXPECT_EQ(take_charges(victim), (Charges{{first, 20 * kMs}}));
}

TEST_F(Evidence, AnotherKindsUnlockIsNoReleaseAndAGracePeriodIsAReason) {
  percpu_rw_semaphore threads{};
  begin(victim, &threads, LB_PERCPU | LB_WRITE);
  sleep(victim);
  pass(30 * kMs);
  wake(other, victim, "__mutex_unlock_slowpath");
  run_after(victim, 0);
  end(victim, &threads);
  EXPECT_EQ(reasons_of(victim), (Charges{{LB_RCU, 30 * kMs}}));
}

TEST_F(Evidence, APercpuWriterIsNotChargedForTheReaderThatItWaitedFor) {
  percpu_rw_semaphore threads{.rss = {2}, .writer = {&other.task}};
  begin(victim, &threads, LB_PERCPU | LB_READ);
  sleep(victim);
  pass(900 * kMs);
  wake(holder, other, "rcuwait_wake_up");
  threads.writer.task = nullptr;
  pass(2 * kMs);
  wake(other, victim, "percpu_rwsem_wake_function");
  end(victim, &threads);
  EXPECT_EQ(take_charges(victim), (Charges{{holder.id(), 900 * kMs}, {other.id(), 2 * kMs}}));
}

TEST_F(Evidence, AThawIsNoReleaseHoweverDeepItsFrame) {
  percpu_rw_semaphore writers{.rss = {2}};
  begin(victim, &writers, LB_PERCPU | LB_READ);
  sleep(victim);
  pass(50 * kMs);
  put_deep_in_stacks("thaw_super");
  wake(other, victim, "percpu_rwsem_wake_function");
  end(victim, &writers);
  EXPECT_EQ(take_charges(victim), (Charges{{0, 50 * kMs}}));
}

TEST_F(Evidence, ReadersThatAreProvedDivideTheTime) {
  read_lock(holder);
  read_lock(other);
  sleep_on_rwsem(victim, LB_WRITE);
  pass(200 * kMs);
  look(victim, true, {&holder, &other});
  pass(100 * kMs);
  look(victim, true, {&holder});
  EXPECT_EQ(take_charges(victim), (Charges{{holder.id(), 200 * kMs}, {other.id(), 100 * kMs}}));
}

TEST_F(Evidence, WhereReadersSignOutTheOneThatIsNamedHolds) {
  config.readers_sign_out = 1;
  read_lock(holder);
  sleep_on_rwsem(victim, LB_WRITE);
  pass(200 * kMs);
  look(victim, true);
  EXPECT_EQ(take_charges(victim), (Charges{{holder.id(), 200 * kMs}}));
}

TEST_F(Evidence, AWokenWritersSpinIsNoWaitForACpu) {
  rwsem = {.count = {kRwsemWriter}, .owner = {holder.address()}};
  sleep_on_rwsem(victim, LB_WRITE);
  pass(kMs);
  rwsem.owner.counter = other.address();
  wake(holder, victim, "rwsem_wake");
  pass(kMs);
  run_after(victim, kMs);
  measure_clocks(victim);
  sleep(victim);
  pass(100 * kMs);
  look(victim);
  end(victim, &rwsem);
  EXPECT_NEAR(reasons_of(victim)[LB_WAKEUP], kMs, 200 * kUs);
  EXPECT_NEAR(take_charges(victim)[other.id()], 100 * kMs, 200 * kUs);
}

TEST_F(Evidence, AHoldIsCountedOnceAcrossWindows) {
  guard.owner.counter = holder.address();
  sleep_on_mutex(victim);
  for (int window = 0; window < 3; ++window) {
    pass(500 * kMs);
    look(victim, true);
  }
  const lb_holds holds = holds_by(holder);
  EXPECT_EQ(std::tie(holds.count, holds.total, holds.max), std::tuple(1, 1500 * kMs, 1500 * kMs));
}

TEST_F(Evidence, ALockWhoseHistoryIsPushedOutSaysSoAndIsCounted) {
  guard.owner.counter = holder.address();
  sleep_on_mutex(victim);
  std::array<struct mutex, LB_LOCK_WAYS> others{};
  for (struct mutex& each : others) {
    pass(kMs);
    begin(other, &each, LB_MUTEX | LB_SPIN);
    end(other, &each);
  }
  win_mutex(victim);
  EXPECT_EQ(reasons_of(victim), (Charges{{LB_EVICTED, LB_LOCK_WAYS * kMs}}));
  EXPECT_EQ(native.cpus[victim.cpu].account.lost_evidence, 1);
}

}  // namespace
}  // namespace lockblame::simulated
