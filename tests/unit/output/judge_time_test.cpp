// Tests when an incident begins, when events about it are sent, and when it ends.
#include <gmock/gmock.h>

#include "tests/unit/output/sample_judge.h"

namespace lockblame::analysis {
namespace {

using namespace samples;
using testing::ElementsAre;
using testing::IsEmpty;

// Drives a Judge as the agent does: events arrive in order, and advance() is called every 100 ms.
class LiveJudge : public testing::Test {
 protected:
  struct Told {
    event::Nanos at;
    event::Incident incident;
  };

  void pass_until(event::Nanos time) {
    while (time_ < time) {
      time_ += 100ms;
      judge_.advance(kNoon.time_since_epoch() + time_);
    }
  }

  void send(std::chrono::milliseconds time, event::Body body) {
    pass_until(time);
    judge_.add(std::make_shared<event::Event>(at(kNoon + time, std::move(body))));
  }

  void send_windows(std::chrono::seconds from, std::chrono::seconds to, const event::Row& row) {
    for (auto end = from + 10s; end <= to; end += 10s) send(end, row);
  }

  std::vector<event::Incident> ended() {
    pass_until(time_ + 2min);
    std::vector<event::Incident> found;
    for (const Told& each : told_) {
      if (!each.incident.ongoing) found.push_back(each.incident);
    }
    return found;
  }

  event::Nanos time_{};
  std::vector<Told> told_;
  Judge judge_{{[this](event::Incident&& each) { told_.push_back({time_, std::move(each)}); }}};
};

TEST_F(LiveJudge, ALongWaitIsToldWhileItLastsAndKeepsItsOwnTimes) {
  send(3100ms, stall("1", true, 100ms));
  send(4100ms, stall("1", true, 1100ms));
  pass_until(5500ms);
  ASSERT_EQ(told_.size(), 1);
  EXPECT_TRUE(told_[0].incident.ongoing);
  EXPECT_EQ(judge_.ongoing().at(0).duration, 2500ms);
  send(7s, stall("1", false, 4s));
  send(10s, row("web", "rtnl_mutex", "backup", 4s));
  const event::Incident last = ended().at(0);
  EXPECT_EQ(last.id, told_[0].incident.id);
  EXPECT_EQ(std::tuple(last.began, last.duration, last.share), std::tuple(kNoon + 3s, 4s, 1));
  EXPECT_LT(told_.back().at, 12s);
  EXPECT_THAT(judge_.ongoing(), IsEmpty());
}

TEST_F(LiveJudge, ItIsRepeatedEachMinuteAndNoMoreOften) {
  send_windows(0s, 200s, short_waits("web", "a", "db", 3s));
  EXPECT_EQ(ended().at(0).duration, 200s);
  ASSERT_EQ(told_.size(), 5);
  for (std::size_t i = 1; i < told_.size(); ++i) EXPECT_LE(told_[i].at - told_[i - 1].at, 1min);
}

TEST_F(LiveJudge, AChangeOfItsFindingIsToldAtOnce) {
  event::LongWait unproved = stall("1", true, 1s);
  unproved.holder.reset();
  send(1s, unproved);
  send(4s, stall("1", true, 4s));
  pass_until(5s);
  ASSERT_EQ(told_.size(), 2);
  EXPECT_FALSE(told_[0].incident.culprit);
  EXPECT_EQ(told_[1].incident.culprit->workload.name, "backup");
  EXPECT_EQ(told_[0].incident.id, told_[1].incident.id);
}

TEST_F(LiveJudge, AQuietWindowEndsItAndAWeakOneDoesNot) {
  send_windows(0s, 20s, short_waits("web", "a", "db", 3s));
  send_windows(20s, 30s, short_waits("web", "a", "db", 300ms));
  send_windows(30s, 40s, short_waits("web", "a", "db", 3s));
  send_windows(50s, 60s, short_waits("web", "a", "db", 3s));
  const auto found = ended();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(std::pair(found[0].duration, found[1].duration), (std::pair<Nanos, Nanos>(40s, 10s)));
}

TEST_F(LiveJudge, AStallAmongShortWaitsIsPartOfTheirIncident) {
  send(6s, stall("1", false, 2s));
  send_windows(0s, 30s, short_waits("web", "rtnl_mutex", "backup", 5s));
  const auto found = ended();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(std::tuple(found[0].began, found[0].duration, found[0].share),
            std::tuple(kNoon, 30s, 0.5));
}

TEST_F(LiveJudge, LongWaitsWithShortPausesAreOneIncident) {
  for (const auto end : {2s, 5s, 8s}) send(end, stall(std::to_string(end.count()), false, 2s));
  const auto found = ended();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].share, 0.75);
}

TEST_F(LiveJudge, AnotherHolderMakesAnotherIncident) {
  send_windows(0s, 600s, short_waits("web", "a", "backup", 5s));
  send_windows(600s, 620s, short_waits("web", "a", "indexer", 5s));
  EXPECT_THAT(gists_of(ended()), ElementsAre("web a backup", "web a indexer"));
}

TEST_F(LiveJudge, AConvoyOfShortWaitsIsNoLongWait) {
  for (const auto time : {1s, 2s, 4s, 8s, 16s, 32s}) {
    event::LongWait convoy = stall("1", true, 200ms);
    convoy.holder = convoy.waiter;
    convoy.relation = event::Relation::kSelf;
    send(time, convoy);
  }
  pass_until(60s);
  EXPECT_THAT(told_, IsEmpty());
}

TEST_F(LiveJudge, AHolderThatGetsStuckJustBeforeItsVictimHasNoIncident) {
  event::LongWait link = stall("link", true, 1s);
  link.awaited = event::Cause{event::CauseKind::kFuse};
  link.waiter = party("backup");
  link.holder = party("s3fs");
  event::LongWait victim = stall("victim", true, 1100ms);
  victim.holder->cause = {event::CauseKind::kFuse};
  victim.root_cause = party("s3fs");
  send(1s, link);
  send(1500ms, victim);
  for (event::LongWait* each : {&link, &victim}) {
    each->ongoing = false;
    each->duration += 6s;
    send(7500ms, *each);
  }
  EXPECT_THAT(gists_of(ended()), ElementsAre("web rtnl_mutex s3fs"));
}

TEST_F(LiveJudge, AWaitWhoseEndWasLostEndsWhereItWasLastSeen) {
  send(5s, stall("1", true, 5s));
  EXPECT_EQ(ended().at(0).duration, 5s);
}

TEST_F(LiveJudge, AWaitThatOutlastsTheAgentStaysOngoing) {
  send(5s, stall("1", true, 5s));
  pass_until(8s);
  judge_.finish();
  EXPECT_TRUE(told_.back().incident.ongoing);
  EXPECT_EQ(told_.back().incident.duration, 8s);
}

TEST_F(LiveJudge, AKernelThreadNeedsAMuchLongerWait) {
  event::LongWait flush = stall("1", false, 9s);
  flush.waiter->workload.role = event::Role::kKernel;
  send(10s, flush);
  EXPECT_THAT(ended(), IsEmpty());
  flush.duration = 10s;
  send(5min, flush);
  EXPECT_EQ(ended().size(), 1);
}

}  // namespace
}  // namespace lockblame::analysis
