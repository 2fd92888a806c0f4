#include <gmock/gmock.h>

#include "output/view/top/top.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::view {
namespace {

using namespace samples;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class TopTest : public testing::Test {
 protected:
  std::string screen() { return print(top_.draw({120, 30}), {}); }

  std::string chosen() {
    Lines lines = top_.draw({120, 30});
    std::erase_if(lines, [](const Line& line) { return !line.inverse; });
    return print({lines.back()}, {});
  }

  void press(std::u32string_view keys) {
    for (const char32_t key : keys) {
      screen();
      top_.press(key);
    }
  }

  void pass(std::chrono::seconds time, std::string trouble = "") {
    top_.advance(clock_ += time, {"test", std::move(trouble)});
  }

  Recent::Instant clock_;
  Top top_{clock_, {"no spinlock waits"}};
};

TEST_F(TopTest, RowsLeaveAfterAMinute) {
  top_.add(now(short_waits("web", "a", "db", 1s)));
  pass(59s);
  EXPECT_THAT(screen(),
              AllOf(HasSubstr("web was stuck 10% of the time"), HasSubstr("db holds it.")));
  pass(2s);
  EXPECT_THAT(screen(), AllOf(HasSubstr("Quiet"), HasSubstr("Blind spots: no spinlock waits.")));
}

TEST_F(TopTest, WhatIsGoingOnNowLeadsOverWorseThatIsOver) {
  top_.add(now(row("killed", "a", "cron", 10s)));
  pass(30s);
  EXPECT_THAT(screen(), HasSubstr("\nNo incident is going on now.\nEarlier: killed was stuck"));
  top_.add(at(kNoon + 30s, stall("1", true, 200ms)));
  EXPECT_THAT(screen(), HasSubstr("\nweb has been stuck for 200 ms on the network settings"));
  top_.add(at(kNoon + 30s, stall("1", false, 300ms)));
  top_.add(at(kNoon + 30s, short_waits("api", "b", "db", 1s)));
  pass(2s);
  EXPECT_THAT(screen(), HasSubstr("\napi has been stuck 10% of the time"));
}

TEST_F(TopTest, AnIncidentWithoutRowsIsNoQuietHost) {
  top_.add(now(event::Pressure{.interval = 10s, .waiter = party("web"), .throttled = 5s}));
  pass(2s);
  EXPECT_THAT(screen(), AllOf(HasSubstr("under a CPU limit"), Not(HasSubstr("Quiet"))));
}

TEST_F(TopTest, AConvoyOfShortWaitsDoesNotAge) {
  top_.add(now(stall("1", true, 200ms)));
  top_.add(at(kNoon + 1s, stall("1", true, 200ms)));
  pass(40s);
  EXPECT_THAT(screen(), HasSubstr("● web has been stuck for 200 ms"));
}

TEST_F(TopTest, HistoryAgesFromWhenItHappenedAndCountsOnce) {
  for (int link = 0; link < 2; ++link) top_.add(at(kNoon, row("web", "a", "db", 1s), 5), true, 50s);
  EXPECT_THAT(screen(), AllOf(HasSubstr("1.00 s   100%"), HasSubstr("last 50 s")));
  pass(11s);
  EXPECT_THAT(screen(), HasSubstr("Quiet"));
}

TEST_F(TopTest, SilenceIsQuietOnlyWhileTheAgentIsHeardFrom) {
  EXPECT_THAT(screen(), HasSubstr("Quiet so far."));
  pass(30s, "The agent has gone.");
  pass(20s);
  EXPECT_THAT(screen(), HasSubstr("Quiet: no waits in the kernel in the last 20 s."));
  pass(60s);
  EXPECT_THAT(screen(), AllOf(HasSubstr("sent nothing for 80 s"), Not(HasSubstr("Quiet"))));
}

TEST_F(TopTest, ANarrowStallKeepsItsCulprit) {
  event::LongWait frozen = stall("1", true, 1s);
  frozen.holder->state = event::State::kFrozen;
  top_.add(now(frozen));
  EXPECT_THAT(print(top_.draw({30, 12}), {}), HasSubstr("● 1.00 s web\n  holder backup frozen\n"));
}

TEST_F(TopTest, AStallAgesUntilItEnds) {
  top_.add(now(stall("1", true, 1s)));
  pass(4s);
  EXPECT_THAT(screen(), HasSubstr("● web has been stuck for 5.00 s"));
  top_.add(now(stall("1", false, 5s)));
  EXPECT_THAT(screen(), AllOf(Not(HasSubstr("STUCK NOW")), Not(HasSubstr("Quiet"))));
}

TEST_F(TopTest, AStallWhoseEndCannotComeIsDropped) {
  top_.add(now(stall("1", true, 1s)));
  pass(1s, "The agent has gone.");
  EXPECT_THAT(screen(), AllOf(Not(HasSubstr("STUCK NOW")), Not(HasSubstr("Quiet"))));
  top_.add(now(stall("2", true, 1s)));
  pass(70s);
  EXPECT_THAT(screen(), Not(HasSubstr("STUCK NOW")));
}

TEST_F(TopTest, TheCursorFollowsItsRow) {
  for (const auto* name : {"a", "b", "c"}) top_.add(now(row(name, "lock", "", 1s)));
  press(U"j");
  EXPECT_EQ(chosen()[0], 'b');
  top_.add(now(row("c", "lock", "", 1s)));
  EXPECT_EQ(chosen()[0], 'b');
}

TEST_F(TopTest, APauseLosesNothing) {
  press(U"p");
  top_.add(now(row("web", "a", "db", 1s)));
  EXPECT_THAT(screen(), AllOf(HasSubstr("PAUSED"), Not(HasSubstr("web"))));
  press(U"p");
  EXPECT_THAT(screen(), HasSubstr("web"));
}

TEST_F(TopTest, KeysAreTextWhileAFilterIsTyped) {
  top_.add(now(row("Queue", "a", "db", 1s)));
  top_.add(now(row("web", "a", "db", 1s)));
  press(U"/que漢\x7f\n");
  EXPECT_FALSE(top_.done());
  EXPECT_THAT(screen(), AllOf(HasSubstr("Queue"), Not(HasSubstr("web"))));
}

TEST_F(TopTest, EveryScreenFitsEverySize) {
  event::LongWait chain = stall("1", true, 1s);
  chain.root_cause = party(std::string(300, 'r'));
  top_.add(now(chain));
  for (int i = 0; i < 30; ++i) top_.add(now(row("漢字" + std::to_string(i), "lock", "db", 1s)));
  for (const auto* keys : {U"", U"\n", U"\x1bG", U"\nG", U"\x1b?", U"\x1b/x"}) {
    press(keys);
    for (const std::size_t width : {0, 1, 2, 9, 40, 77, 200}) {
      for (const std::size_t height : {0, 1, 3, 5, 18, 60}) {
        const Lines lines = top_.draw({width, height});
        ASSERT_EQ(lines.size(), height);
        for (const Line& line : lines) ASSERT_LE(width_of(line), width);
      }
    }
  }
}

}  // namespace
}  // namespace lockblame::view
