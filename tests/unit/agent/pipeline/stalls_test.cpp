#include "agent/pipeline/stalls.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "output/analysis/judge/blame.h"
#include "tests/unit/agent/pipeline/samples.h"

namespace lockblame::agent {
namespace {

// In these tests the thread with the id N is in the cgroup with the id N, unless block() is given
// another cgroup. `holders` maps each lock to the thread that holds it.
class StallsTest : public testing::Test, public bpf::Inspector {
 protected:
  std::optional<bpf::Inspection> inspect(const bpf::Pending& wait) override {
    const std::uint32_t holder = holders[wait.what];
    bpf::Inspection seen{sample(wait.cgroup, wait.what, 0, now - wait.start)};
    if (holder != 0) seen.sample.holder = party(holder, holder);
    seen.holder_state = std::ranges::count(pending, holder, &bpf::Pending::tid) > 0
                            ? event::State::kBlocked
                            : event::State::kIo;
    if (sleepers.contains(holder)) seen.sample.holder->cause = sleepers[holder].cause;
    return seen;
  }

  std::optional<bpf::Inspection> inspect_thread(std::uint32_t tid) override {
    return bpf::Inspection{sleepers.at(tid)};
  }

  void block(std::uint32_t tid, std::uint64_t lock, std::uint64_t cgroup = 0) {
    pending.push_back({lock, cgroup != 0 ? cgroup : tid, tid, now, true});
  }

  void release_all() {
    for (const bpf::Pending& wait : pending) {
      finished.push_back({sample(wait.cgroup, wait.what, holders[wait.what], now - wait.start),
                          wait.start, wait.what});
    }
    pending.clear();
  }

  std::vector<event::LongWait> pass(bpf::Nanos time) {
    std::vector<event::LongWait> events;
    for (const auto end = now + time; now < end;) {
      now += 100ms;
      std::ranges::move(stalls.update(now, pending, std::exchange(finished, {})),
                        std::back_inserter(events));
    }
    return events;
  }

  bpf::Instant now{1h};
  std::vector<bpf::Pending> pending;
  std::vector<bpf::FinishedWait> finished;
  std::map<std::uint64_t, std::uint32_t> holders;
  std::map<std::uint32_t, bpf::Sample> sleepers;
  Presenter presenter = presenter_for({});
  Stalls stalls{Stalls::LongWaitType::kStall, 100ms, presenter, *this};
};

TEST_F(StallsTest, ACrowdIsOneStallAtGrowingGapsThatEndsOnce) {
  holders[1] = 9;
  for (std::uint32_t tid = 100; tid < 150; ++tid) block(tid, 1, 2);
  const auto ongoing = pass(10s);
  std::vector<bpf::Nanos> durations;
  durations.reserve(ongoing.size());
  for (const auto& event : ongoing) durations.push_back(event.duration);
  EXPECT_EQ(durations, (std::vector<bpf::Nanos>{100ms, 1100ms, 3100ms, 7100ms}));
  EXPECT_EQ(ongoing[0].waiters, 50);
  EXPECT_EQ(stalls.ongoing(), 1);

  release_all();
  const auto ended = pass(2s);
  ASSERT_EQ(ended.size(), 1);
  EXPECT_FALSE(ended[0].ongoing);
  EXPECT_EQ(ended[0].id, ongoing[0].id);
  EXPECT_EQ(ended[0].duration, 10s);
}

TEST_F(StallsTest, OfOneWorkloadTheLongestTwentyOpenAndTheRestAreCounted) {
  for (std::uint64_t i = 1; i <= 25; ++i)
    finished.push_back({sample(1, i, 0, 100ms + static_cast<int>(i) * 1ms), now, i});
  const auto events = pass(1s);
  ASSERT_EQ(events.size(), 20);
  EXPECT_EQ(events.back().duration, 106ms);
  EXPECT_EQ(stalls.lost(), 5);
}

TEST_F(StallsTest, AStallWithNoRoomOpensInTheNextWindow) {
  for (std::uint32_t tid = 1; tid <= 21; ++tid) block(tid, tid, 1);
  EXPECT_EQ(pass(500ms).size(), 20);
  stalls.start_window();
  EXPECT_EQ(pass(100ms).size(), 1);
  EXPECT_EQ(stalls.lost(), 0);
}

TEST_F(StallsTest, OneThatIsKeptOutOfAWholeWindowIsCounted) {
  for (std::uint32_t tid = 1; tid <= 41; ++tid) block(tid, tid, 1);
  for (int window = 0; window < 2; ++window) {
    pass(200ms);
    stalls.start_window();
  }
  EXPECT_EQ(stalls.lost(), 1);
}

TEST_F(StallsTest, EveryWorkloadHasRoomForItsOwn) {
  for (std::uint32_t tid = 1; tid <= 120; ++tid) block(tid, 1);
  EXPECT_EQ(pass(100ms).size(), 120);
}

TEST_F(StallsTest, TheChildCgroupsOfAWorkloadAreOneStall) {
  for (std::uint32_t tid = 1; tid <= 300; ++tid) block(tid, 1, kFirstChild + tid);
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].waiters, 300);
}

TEST_F(StallsTest, AConvoyIsAsOldAsItsOldestWaitAndALongWaitInItIsToldAtOnce) {
  for (std::uint32_t turn = 0; turn < 200; ++turn) {
    pending.clear();
    block(1, 1);
    pass(200ms);
  }
  std::map<std::string, event::Nanos> ages;
  stalls.list_ages(now, ages);
  ASSERT_EQ(ages.size(), 1);
  EXPECT_EQ(ages.begin()->second, 200ms);
  EXPECT_EQ(pass(800ms).at(0).duration, 1s);
}

TEST_F(StallsTest, AStallWhoseEndWasLostStillEnds) {
  block(1, 1);
  pass(500ms);
  pending.clear();
  const auto events = pass(1s);
  ASSERT_EQ(events.size(), 1);
  EXPECT_FALSE(events[0].ongoing);
  EXPECT_EQ(events[0].duration, 500ms);
}

TEST_F(StallsTest, AChainLeadsToItsRootCause) {
  holders = {{1, 5}, {2, 6}, {3, 7}};
  block(4, 1);
  block(5, 2);
  block(6, 3);
  pending[1].watched = pending[2].watched = false;
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].holder->state, event::State::kBlocked);
  EXPECT_EQ(events[0].root_cause->workload.name, "7.service");
  EXPECT_EQ(events[0].root_cause->lock->name, "lock3");
  EXPECT_EQ(events[0].root_cause->state, event::State::kIo);
  EXPECT_EQ(events[0].via.at(0).workload.name, "6.service");
  EXPECT_FALSE(events[0].deadlock);
}

TEST_F(StallsTest, AChainGoesOnThroughASleepThatHasAHolder) {
  holders = {{1, 5}};
  sleepers[5] = {.holder = party(6, 6),
                 .source = bpf::WaitSource::kSleep,
                 .cause = bpf::Cause{event::CauseKind::kFuse}};
  block(4, 1);
  const event::LongWait stall = pass(100ms).at(0);
  EXPECT_EQ(stall.holder->cause->kind, event::CauseKind::kFuse);
  EXPECT_EQ(analysis::blame_of(stall).culprit->workload.name, "6.service");
}

TEST_F(StallsTest, WhoeverIsStuckOnADiskIsNoCulprit) {
  holders = {{1, 5}, {2, 6}};
  sleepers[6] = {.source = bpf::WaitSource::kSleep, .cause = bpf::Cause{event::CauseKind::kDisk}};
  block(4, 1);
  block(5, 2);
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 2);
  for (const auto& stall : events) EXPECT_EQ(analysis::blame_of(stall).culprit, nullptr);
}

TEST_F(StallsTest, AnInheritedWaitForALockIsAHangAndNoStall) {
  block(4, 1);
  pending[0].inherited = 5s;
  EXPECT_TRUE(pass(200ms).empty());
  Stalls hangs{Stalls::LongWaitType::kHang, 1s, presenter, *this};
  const event::LongWait hang = hangs.update(now, pending, {}).at(0);
  EXPECT_TRUE(hang.is_hang() && hang.inherited);
}

TEST_F(StallsTest, AChainIntoReadersHasNoRootCause) {
  holders = {{1, 5}};
  block(4, 1);
  block(5, 2);
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 2);
  for (const auto& event : events) EXPECT_FALSE(event.root_cause || event.deadlock);
  EXPECT_EQ(stalls.ongoing(), 2);
}

TEST_F(StallsTest, ACycleIsADeadlockForThoseBehindItToo) {
  holders = {{1, 5}, {2, 4}};
  block(4, 1);
  block(5, 2);
  block(6, 1);
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 3);
  for (const auto& event : events) EXPECT_TRUE(event.deadlock && !event.root_cause);
}

TEST_F(StallsTest, ACycleWithinOneOtherWorkloadIsTheRootCause) {
  holders = {{1, 5}, {2, 5}};
  block(4, 1);
  block(5, 2);
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 2);
  for (const auto& event : events) {
    EXPECT_TRUE(event.deadlock);
    EXPECT_EQ(event.root_cause.has_value(), event.waiter->workload.name == "4.service");
    EXPECT_EQ(analysis::blame_of(event).culprit->workload.name, "5.service");
  }
  EXPECT_EQ(stalls.ongoing(), 2);
}

TEST_F(StallsTest, ShortStallsCannotHideALongOne) {
  for (std::uint32_t tid = 1; tid <= Stalls::kMostOpenedInWindow; ++tid) block(tid, tid, 99);
  pass(300ms);
  release_all();
  pass(100ms);
  block(99, 99);
  EXPECT_TRUE(pass(600ms).empty());
  const auto events = pass(100ms);
  ASSERT_EQ(events.size(), 1);
  EXPECT_TRUE(events[0].ongoing);
}

}  // namespace
}  // namespace lockblame::agent
