#include <gtest/gtest.h>

#include "output/event/message.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::event {
namespace {

using namespace samples;

TEST(Message, NamesWaiterLockAndHolder) {
  Row event = row("web", "inode.i_rwsem", "backup.service", 806ms);
  event.wait.count = 2;
  std::get<Lock>(event.awaited).instance = "uploads";
  EXPECT_EQ(describe(event),
            "web waited 806 ms in 2 waits on inode.i_rwsem (uploads), held by backup.service");
}

TEST(Message, NeverGuessesAHolderOrALock) {
  EXPECT_EQ(describe(row("web", "", "", 2s)),
            "web waited 2.00 s in 1 wait on an unnamed mutex, holder unknown");
}

TEST(Message, AnUncountedWaitIsPartOfALongerOne) {
  Row event = row("web", "rtnl_mutex", "web", 10s);
  event.wait.count = 0;
  EXPECT_EQ(describe(event),
            "web waited 10.0 s on rtnl_mutex, held by its own tasks, as part of a longer wait");
}

TEST(Message, FoldedRowsKeepTheirRelation) {
  Row event{{.relation = Relation::kNeighbour, .waiter = party("web")}};
  event.wait = {1200, 3ms};
  EXPECT_EQ(describe(event),
            "web waited 3.00 ms in 1,200 waits on various locks, held by a neighbour");
  event.waiter.reset();
  EXPECT_EQ(describe(event), "other workloads waited 3.00 ms in 1,200 waits on various locks");
}

TEST(Message, InterruptsAndKernelThreadsAreNotTheRootCgroup) {
  Row event = row("/", "zone.lock", "/", 40us);
  event.relation = Relation::kKernel;
  event.waiter->context = Context::kSoftirq;
  event.holder->process = {.name = "kswapd0"};
  EXPECT_EQ(describe(event),
            "softirq handlers waited 40.0 us in 1 wait on zone.lock, held by the kernel (kswapd0)");
}

TEST(Message, AStallFollowsTheChain) {
  LongWait event = stall("1", true, 2s);
  event.waiters = 50;
  event.holder->state = State::kBlocked;
  event.root_cause = party("batch");
  event.root_cause->state = State::kFrozen;
  event.root_cause->lock = {.name = "cgroup_mutex"};
  EXPECT_EQ(
      describe(event),
      "root cause: cgroup_mutex held by batch, which is frozen; web has been stuck for 2.00 s "
      "on rtnl_mutex, one of 50 waiters, held by backup, which is stuck too, blocked on "
      "another lock");
  event.deadlock = true;
  event.root_cause.reset();
  EXPECT_TRUE(describe(event).starts_with("deadlock: web has been stuck"));
}

TEST(Message, ASuspectIsOnlySuspected) {
  LongWait event = stall("1", false, 2s);
  std::swap(event.holder, event.suspect);
  event.suspect->state = State::kIo;
  EXPECT_EQ(describe(event),
            "web was stuck for 2.00 s on rtnl_mutex, held by readers, perhaps backup, which was "
            "waiting for I/O");
}

TEST(Message, PressureSaysThatItsFiguresOverlap) {
  EXPECT_EQ(
      describe(Pressure{.interval = 10s, .waiter = party("db"), .blocking = 9800ms, .io = 9700ms}),
      "in the last 10.0 s, db was blocked in the kernel for 98% of the time and waiting for "
      "I/O for 97%; one wait can count in several of these");
}

TEST(Message, StatusTellsWhatIsAmiss) {
  const Status status{.phase = Phase::kRunning,
                      .version = "1.0",
                      .blind_spots = {"spinlock_waits"},
                      .unmatched = {"--pod x"},
                      .workloads_known = 9,
                      .workloads_matched = 2,
                      .lost = {.waits = 3, .stacks = 1, .events = 2}};
  EXPECT_EQ(describe(status),
            "lockblame 1.0 is running, watching 2 of 9 workloads; lost 3 waits, 1 stack and 2 "
            "events; nothing matches --pod x; blind spots: spinlock_waits");
}

TEST(Message, ANameCannotBreakTheLineOrHideTheHolder) {
  const std::string text = describe(row("a\nb" + std::string(5000, 'x'), "lock", "backup", 1s));
  EXPECT_TRUE(text.starts_with("a\\x0ab") && text.ends_with("held by backup")) << text;
  EXPECT_LT(text.size(), 300);
}

}  // namespace
}  // namespace lockblame::event
