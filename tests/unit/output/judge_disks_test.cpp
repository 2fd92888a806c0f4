// One busy disk holds a workload up through several causes, such as `writeback` and `page`. These
// tests check that it gives one incident, and that the incident counts the waits of all of them.
#include <gmock/gmock.h>

#include "tests/unit/output/sample_judge.h"

namespace lockblame::analysis {
namespace {

using namespace samples;
using event::CauseKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class BusyDisk : public testing::Test {
 protected:
  using Times = std::map<CauseKind, event::Nanos>;

  static event::Party writer(const std::string& name) {
    event::Party made = party(name);
    made.basis = event::Basis::kWrites;
    return made;
  }

  void add_waits(std::chrono::seconds end, const std::string& waiter, CauseKind cause,
                 event::Nanos time, const std::string& suspect) {
    event::Row waits = blocked(waiter, cause, time);
    waits.suspect = writer(suspect);
    events_.push_back(at(kNoon + end, waits));
  }

  // Adds the next window of ten seconds, in which web waits behind backup's writes. `wall_time` is
  // how long at least one of web's tasks was waiting.
  void add_window(const Times& times, event::Nanos wall_time) {
    end_ += 10s;
    for (const auto& [cause, time] : times) add_waits(end_, "web", cause, time, "backup");
    events_.push_back(
        at(kNoon + end_,
           event::Pressure{.interval = 10s, .waiter = party("web"), .blocking = wall_time}));
  }

  std::vector<event::Incident> incidents_a_minute_later() {
    events_.push_back(at(kNoon + end_ + 1min, event::Status{}));
    return incidents_in(events_);
  }

  std::chrono::seconds end_{};
  std::vector<event::Event> events_;
};

TEST_F(BusyDisk, ALargerCauseThatBeginsLaterIsCounted) {
  add_window({{CauseKind::kWriteback, 1s}}, 1s);
  add_window({{CauseKind::kWriteback, 1s}, {CauseKind::kPage, 8s}}, 9s);
  // This would be the worst incident if web's counted only its waits for `writeback`.
  add_waits(20s, "cron", CauseKind::kPage, 3s, "backup");
  const auto found = incidents_a_minute_later();
  ASSERT_THAT(gists_of(found), ElementsAre("web writeback backup?", "cron page backup?"));
  EXPECT_EQ(found[0].duration, 20s);
  EXPECT_EQ(found[0].share, 0.5);
  EXPECT_EQ(found[0].waiting, 10s);
  EXPECT_THAT(found[0].finding.harm, HasSubstr("That includes its other waits for the disk."));
  EXPECT_THAT(found[1].finding.harm, Not(HasSubstr("includes")));
}

TEST_F(BusyDisk, ThreeCausesAddUp) {
  add_window({{CauseKind::kWriteback, 1s}, {CauseKind::kJournal, 2s}, {CauseKind::kPage, 4s}}, 7s);
  const auto found = incidents_a_minute_later();
  ASSERT_THAT(gists_of(found), ElementsAre("web page backup?"));
  EXPECT_EQ(found[0].share, 0.7);
}

TEST_F(BusyDisk, CausesThatTakeTurnsAddUp) {
  for (int window = 0; window < 6; ++window)
    add_window({{window % 2 == 0 ? CauseKind::kWriteback : CauseKind::kPage, 8s}}, 8s);
  const auto found = incidents_a_minute_later();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].duration, 60s);
  EXPECT_EQ(found[0].share, 0.8);
}

TEST_F(BusyDisk, ThreadsThatWaitAtTheSameTimeLoseThatTimeOnce) {
  add_window({{CauseKind::kJournal, 3s}, {CauseKind::kPage, 4s}}, 4s);
  const auto found = incidents_a_minute_later();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].share, 0.4);
  EXPECT_EQ(found[0].waiting, 7s);
}

TEST_F(BusyDisk, TheIncidentLastsUntilTheLastCauseEnds) {
  add_window({{CauseKind::kWriteback, 5s}}, 5s);
  for (int window = 0; window < 9; ++window) add_window({{CauseKind::kPage, 5s}}, 5s);
  const auto found = incidents_a_minute_later();
  ASSERT_EQ(found.size(), 1);
  EXPECT_FALSE(found[0].ongoing);
  EXPECT_EQ(found[0].duration, 100s);
  EXPECT_EQ(found[0].until, kNoon + 100s);
  EXPECT_EQ(found[0].share, 0.5);
}

TEST_F(BusyDisk, ACauseThatComesAndGoesIsCountedEachTime) {
  for (int window = 0; window < 10; ++window) {
    Times times{{CauseKind::kPage, 2s}};
    if (window % 4 == 1) times[CauseKind::kJournal] = 5s;
    add_window(times, times.size() == 1 ? 2s : 7s);
  }
  const auto found = incidents_a_minute_later();
  ASSERT_THAT(gists_of(found), ElementsAre("web page backup?"));
  EXPECT_EQ(found[0].share, 0.35);
  EXPECT_EQ(found[0].waiting, 35s);
}

TEST_F(BusyDisk, AHangInAnotherCauseKeepsTheIncidentOngoingWhenTheEventsEnd) {
  add_window({{CauseKind::kWriteback, 5s}}, 5s);
  event::LongWait hang{{.awaited = event::Cause{CauseKind::kJournal},
                        .waiter = party("web"),
                        .suspect = writer("backup")}};
  hang.id = "1";
  hang.ongoing = true;
  hang.duration = 3s;
  events_.push_back(at(kNoon + 13s, hang));
  events_.push_back(at(kNoon + 40s, event::Status{}));
  const auto found = incidents_in(events_);
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(found[0].ongoing);
  EXPECT_EQ(found[0].duration, 40s);
  EXPECT_EQ(found[0].share, 0.875);
}

TEST_F(BusyDisk, WaitsBehindAnotherSuspectAreAnotherIncident) {
  add_window({{CauseKind::kJournal, 2s}}, 6s);
  add_waits(10s, "web", CauseKind::kPage, 4s, "etl");
  const auto found = incidents_a_minute_later();
  ASSERT_THAT(gists_of(found), ElementsAre("web page etl?", "web journal backup?"));
  EXPECT_EQ(found[0].share, 0.4);
  EXPECT_EQ(found[1].share, 0.2);
}

}  // namespace
}  // namespace lockblame::analysis
