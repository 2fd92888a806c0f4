#include <gmock/gmock.h>

#include "output/analysis/sums/caveats.h"
#include "output/analysis/sums/long_waits.h"
#include "output/event/message.h"
#include "output/view/report/comparison.h"
#include "output/view/report/records.h"
#include "tests/unit/output/sample_summary.h"

namespace lockblame::view {
namespace {

using namespace samples;
using analysis::lengths_within;
using event::Status;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Summary, AddsRowsAndNotStalls) {
  event::Row uncounted = row("web", "a", "db", 4s);
  uncounted.wait = {.total = 4s};
  const Summary summary = sum({now(row("web", "a", "db", 1s)), now(row("web", "a", "db", 2s)),
                               now(uncounted), now(stall("1", false, 2s))});
  EXPECT_EQ(csv(summary.sums(), {}),
            "waiter,lock,holder,count,total_ns,avg_ns,max_ns,min_ns\n"
            "web,a,db,2,7000000000,2000000000,2000000000,1000000000\n");
}

TEST(Summary, RefusesATotalThatWouldWrap) {
  const auto huge = now(row("web", "a", "", event::Nanos::max()));
  EXPECT_THROW(sum({huge, huge}), std::invalid_argument);
}

TEST(Summary, RanksByEachMeasure) {
  const auto waits = [](const char* name, event::Wait wait) {
    event::Row made = row(name, "a", "", 1s);
    made.wait = wait;
    return now(made);
  };
  const Summary summary = sum({waits("total", {50, 100s, 1s, 3s}),
                               waits("count", {900, 1s, 1ms, 2ms}), waits("avg", {2, 18s, 1s, 17s}),
                               waits("max", {30, 50s, 1s, 20s}), waits("min", {1, 5s, 5s, 5s})},
                              {Key::kWaiter});
  for (const std::string& name : analysis::sort_names()) {
    EXPECT_EQ(summary.sums().ranked(analysis::parse_sort(name)).front()->cells[0].text, name);
  }
}

TEST(Summary, NoRowLooksImpossible) {
  const auto lengths = [](const event::Wait& wait) {
    const auto found = lengths_within(wait).value_or(analysis::Lengths{});
    return std::tuple(found.min, found.average, found.max);
  };
  EXPECT_EQ(lengths({1, 941ms, 21s, 21s}), std::tuple(941ms, 941ms, 941ms));
  EXPECT_EQ(analysis::average({1, 941ms, 21s, 21s}), 21s);
  EXPECT_EQ(lengths({2, 3s, 2s, 9s}), std::tuple(1500ms, 1500ms, 3s));
  EXPECT_EQ(lengths({4, 8s, 1s, 3s}), std::tuple(1s, 2s, 3s));
  EXPECT_FALSE(lengths_within({1, 5s, 2ms, 2ms}));
}

TEST(LongWaits, AreJoinedWithTheirRootCauseAndTheStackInWhichTheHolderWasStuck) {
  event::LongWait ongoing = stall("1", true, 1s);
  ongoing.holder->state = event::State::kBlocked;
  ongoing.holder->stack = {"stuck_here"};
  ongoing.root_cause = party("s3fs");
  event::LongWait last = stall("1", false, 3s);
  last.holder->stack = {"released_here"};
  const event::LongWait whole = analysis::join(analysis::join(ongoing, stall("1", true, 2s)), last);
  EXPECT_EQ(whole.holder->stack.at(0), "stuck_here");
  EXPECT_THAT(describe(whole), StartsWith("root cause: s3fs; web was stuck for 3.00 s"));
  last.holder = party("another");
  EXPECT_FALSE(analysis::join(ongoing, last).root_cause);
}

TEST(LongWaits, AHolderThatIsTwiceSeenRunningHasNoRootCauseAnyMore) {
  event::LongWait chain = stall("1", true, 1s);
  chain.holder->state = event::State::kBlocked;
  chain.root_cause = party("s3fs");
  event::LongWait running = stall("1", true, 3s);
  running.holder->state = event::State::kRunning;
  const event::LongWait once = analysis::join(chain, running);
  EXPECT_TRUE(once.root_cause);
  EXPECT_FALSE(analysis::join(once, running).root_cause);
}

TEST(Runs, LossesAreRunningCountsOfEachRun) {
  Runs runs({kNoon, kNoon});
  runs.add(at(kNoon - 1min, Status{.lost = {.waits = 2}}));
  for (const std::uint64_t waits : {3, 7}) runs.add(now(Status{.lost = {.waits = waits}}));
  runs.add({.timestamp = kNoon, .run_id = "other", .body = Status{.lost = {.waits = 10}}});
  EXPECT_EQ(runs.lost()->waits, 15);
}

TEST(Runs, WhatAnotherSinkDroppedIsNoLossOfThisInput) {
  EXPECT_EQ(
      sum({at(kNoon, Status{}, 1), at(kNoon, Status{.lost = {.events = 9}}, 2)}).runs().lost(),
      event::Losses{});
}

TEST(Runs, AHoleInTheInputWasNotWatched) {
  EXPECT_EQ(sum({at(kNoon, Status{}, 1), at(kNoon + 1min, Status{}, 2),
                 at(kNoon + 1h, Status{}, 99), at(kNoon + 61min, Status{}, 100)})
                .runs()
                .watched(),
            2min);
}

TEST(Runs, TimeBetweenRunsIsNotWatchedAndOverlapCountsOnce) {
  std::vector events(3, now(row("web", "a", "", 1s)));
  events[1].host_name = "other";
  events[1].timestamp += 5s;
  events[2].run_id = "later";
  events[2].timestamp += 1h;
  EXPECT_EQ(sum(events).runs().watched(), 25s);
}

TEST(Caveats, SilenceNeverReadsAsHealth) {
  const auto waited = row("web", "a", "db", 999s);
  EXPECT_EQ(closing_line(sum({at(kNoon, waited, 1), at(kNoon, row("web", "", "", 1s), 5)})),
            "Coverage: 99% of the time has a named lock, 99% a named holder. Losses are unknown "
            "without a status event. By seq, the input lacks 3 events.");
  EXPECT_THAT(closing_line(sum({now(Status{.blind_spots = {"spinlock_waits"}})})),
              testing::AllOf(HasSubstr("Blind spots: spinlock waits."),
                             testing::Not(HasSubstr("Nothing was lost"))));
}

TEST(Records, NamesStayText) {
  const Summary summary = sum({now(row("=1+1", "@pipe_write", "a;\"b\n", 5ns))});
  EXPECT_THAT(csv(summary.sums(), {}), HasSubstr(R"('=1+1,'@pipe_write,"a;""b\x0a",1,5,)"));
  EXPECT_EQ(folded(summary.sums(), {}), "=1+1;@pipe_write;a\\x3b\"b\\x0a 5\n");
}

TEST(Comparison, IsOfRatesWithTheLargestChangeFirst) {
  const Summary before = sum(
      {now(row("steady", "a", "", 8s)), at(kNoon + 10s, row("gone", "a", "", 4s))}, {Key::kWaiter});
  const Summary after =
      sum({now(row("steady", "a", "", 4s)), now(row("new", "a", "", 1s))}, {Key::kWaiter});
  EXPECT_THAT(Comparison(before, after, {}).table(),
              StartsWith("Waiting fell from 600 ms/s to 500 ms/s.\n\n"
                         "WAITER    BEFORE     AFTER     CHANGE\n"
                         "gone    200 ms/s         0  -200 ms/s   gone\n"
                         "new            0  100 ms/s  +100 ms/s    new\n"
                         "steady  400 ms/s  400 ms/s          0  x1.00\n"));
}

}  // namespace
}  // namespace lockblame::view
