#include "agent/pipeline/wall_time.h"

#include <gtest/gtest.h>

namespace lockblame::agent {
namespace {

// All times in these tests are counted in "instants": the ticks, about 1 ms apart, by which wall
// time is measured. See bpf::Instants.
class WallTimes : public testing::Test {
 protected:
  static bpf::Instant moment(int instant) { return bpf::Instant(instant * bpf::kInstantGap); }

  static WallTime::SampleTimes finished(int after, int until) {
    WallTime::SampleTimes sample{.cgroup = 7};
    sample.totals.total = (until - after) * bpf::kInstantGap;
    for (int i = std::max(after, until - 256) + 1; i <= until; ++i)
      sample.totals.instants.set(i % 512);
    if (until - after > 256) sample.totals.unmarked = {moment(after), moment(until - 256)};
    return sample;
  }

  void look(int at, const std::vector<WallTime::SampleTimes>& drained,
            const std::vector<int>& waiting_since = {}) {
    std::vector<bpf::Pending> pending;
    pending.reserve(waiting_since.size());
    for (const int since : waiting_since)
      pending.push_back({.cgroup = 7, .start = moment(since), .watched = true});
    wall.add({moment(at), drained, long_waits, moment(at), pending});
  }

  std::int64_t counted() { return wall.take()[7].on_locks / bpf::kInstantGap; }

  std::vector<bpf::WaitPeriod> long_waits;
  WallTime wall{[](std::uint64_t cgroup) { return cgroup; }};
};

TEST_F(WallTimes, WaitsAtOnceCountOnceAndWaitsInTurnAddUp) {
  look(100, {finished(10, 50), finished(10, 50), finished(30, 60), finished(80, 90)});
  EXPECT_EQ(counted(), 60);
}

TEST_F(WallTimes, ALongWaitCountsOnceAcrossLooksAndTurnsOfTheRing) {
  for (int at = 100; at <= 2000; at += 100) look(at, {}, {50, 70});
  look(2100, {finished(50, 2050), finished(70, 2050)});
  EXPECT_EQ(counted(), 2000);
}

TEST_F(WallTimes, SleepsThatAScanFindsLateOrNeverCountWhole) {
  for (int at = 100; at <= 900; at += 100) look(at, {});
  look(1000, {finished(50, 950)});
  for (int at = 1100; at <= 1900; at += 100) look(at, {});
  look(2000, {}, {1100});
  look(2100, {finished(1100, 2050)});
  EXPECT_EQ(counted(), 900 + 950);
}

TEST_F(WallTimes, ALateLookLosesNothingOfAWaitThatGoesOn) {
  look(100, {}, {100});
  look(3100, {}, {100});
  look(3200, {finished(100, 3100)});
  EXPECT_EQ(counted(), 3000);
}

TEST_F(WallTimes, WaitsThatCameAndWentWhileTheAgentWasStoppedCountWhole) {
  look(100, {});
  long_waits = {{.cgroup = 7, .start = moment(1000), .length = moment(4800) - moment(1000)},
                {.cgroup = 7, .start = moment(2000), .length = moment(4000) - moment(2000)}};
  look(10'000, {finished(1000, 4800), finished(2000, 4000), finished(6000, 6050)});
  EXPECT_EQ(counted(), 3850);
}

}  // namespace
}  // namespace lockblame::agent
