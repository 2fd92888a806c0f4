#include <gmock/gmock.h>

#include "output/view/verdict/verdict.h"
#include "tests/unit/output/sample_summary.h"

namespace lockblame::view {
namespace {

using namespace samples;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// All in one window of ten seconds.
Verdict judged(const std::vector<event::Body>& bodies) {
  std::vector<event::Event> events;
  std::ranges::transform(bodies, std::back_inserter(events), now);
  return verdict_on(sum(events));
}

// The waiter, the lock or cause, and the culprit.
std::string gist(const std::vector<event::Body>& bodies) {
  const Verdict verdict = judged(bodies);
  return verdict.waiter + ' ' + verdict.what + ' ' + verdict.culprit;
}

event::Contention blocked(const std::string& waiter, const std::string& kind, event::Nanos time) {
  event::Contention made = row(waiter, "", "", time);
  made.lock.reset();
  made.blocking = true;
  made.cause = {.kind = kind};
  return made;
}

TEST(Verdict, SaysHowMuchWhoAndWhatToDo) {
  event::Contention listing = row("web", "inode.i_rwsem", "backup", 14s);
  listing.lock->instance = "uploads";
  listing.holder->stack = {"iterate_dir+0x12"};
  listing.hold = {3, 3500ms, 2s};
  const Verdict verdict =
      judged({listing, event::Pressure{10s, party("web"), 3500ms, 0s, 0s, 0s, 1ms, 0s}});
  EXPECT_THAT(
      verdict.sentences,
      ElementsAre(
          "web was stuck 35% of the time (1.40 s of waiting a second), mostly on the "
          "directory \"uploads\" (inode.i_rwsem).",
          "backup holds it for up to 2.00 s at a time. That is proved for 100% of this waiting.",
          "CPU, memory and throttling are not the cause (under 2%)."));
  EXPECT_THAT(verdict.advice,
              ElementsAre(HasSubstr("lists a huge directory"), StartsWith("What to do: ")));
  EXPECT_EQ(verdict.ms_per_s, 1400);
}

TEST(Verdict, AdviceFollowsWhatTheHolderWasDoing) {
  const auto cause_under = [](const char* function) {
    event::Contention made = row("db", "mm_struct.mmap_lock", "other", 2s);
    made.holder->caller = function;
    return judged({made}).advice.front();
  };
  EXPECT_THAT(cause_under("show_smaps_rollup"), HasSubstr("monitor"));
  EXPECT_THAT(cause_under("__vm_munmap"), HasSubstr("allocator"));
}

TEST(Verdict, NamesThePressureThatIsHigh) {
  EXPECT_EQ(
      judged({row("web", "a", "", 1s), event::Pressure{10s, party("web"), 1s, 0s, 0s, 0s, 0s, 4s}})
          .sentences.back(),
      "It was also throttled by a CPU limit 40% of the time.");
}

TEST(Verdict, InAStormTheWaitsThatWereNotSampledDecideAmongProvedHolders) {
  event::Contention unsampled = row("web", "a", "", 8s);
  unsampled.unknown_reason = "sampled";
  unsampled.suspect = party("flood");
  unsampled.suspect->basis = "owner";
  EXPECT_EQ(gist({unsampled, row("web", "a", "flood", 200ms)}), "web a flood");
  const Verdict skewed =
      judged({unsampled, row("web", "a", "flood", 200ms), row("web", "a", "slow", 2s)});
  EXPECT_EQ(skewed.culprit + '/' + skewed.suspect, "/flood");
  EXPECT_EQ(gist({unsampled}), "web a ");
}

TEST(Verdict, OneNameDoesNotHoldItselfUpMutually) {
  event::Contention shared_root = row("/", "a", "/", 2s);
  shared_root.relation = "unknown";
  EXPECT_THAT(judged({shared_root}).sentences.back(), StartsWith("the root cgroup holds it."));
}

TEST(Verdict, AHealthyHostBlamesNobody) {
  const Verdict verdict = judged({row("web", "a", "db", 90ms)});
  EXPECT_FALSE(verdict.significant);
  EXPECT_THAT(verdict.json(), AllOf(HasSubstr("Nothing significant"), HasSubstr("90.0 ms"),
                                    HasSubstr("1% of the time"), Not(HasSubstr("db"))));
}

TEST(Verdict, ABriefOutageInALongDayIsSignificant) {
  const auto day_with = [](event::Nanos time) {
    return verdict_on(sum({now(event::Status{}), at(kNoon + 1h, row("web", "a", "db", time)),
                           at(kNoon + 24h, event::Status{})}));
  };
  EXPECT_FALSE(day_with(900ms).significant);
  EXPECT_EQ(day_with(2s).sentences.back(), "It was worst from 2026-01-09 12:59:50 UTC.");
}

TEST(Verdict, AnOutageWithNoHolderLeadsOverSlightHarmThatHasOne) {
  const Verdict verdict = judged({row("db", "a", "", 9s), row("web", "b", "cron", 150ms)});
  EXPECT_EQ(verdict.waiter, "db");
  EXPECT_EQ(verdict.sentences.at(1), "No culprit is proved.");
  EXPECT_EQ(gist({row("db", "a", "", 9s), row("web", "b", "db", 150ms)}), "db a ");
}

TEST(Verdict, AHolderOfASliverOrOneOfSeveralIsNoCulprit) {
  EXPECT_EQ(gist({row("db", "a", "", 9s), row("db", "a", "cron", 200ms)}), "db a ");
  EXPECT_EQ(gist({row("db", "a", "x", 3s), row("db", "a", "y", 2500ms)}), "db a ");
}

TEST(Verdict, ACulpritsOwnWaitsDoNotLead) {
  EXPECT_EQ(gist({row("db", "a", "db", 9s), row("web", "b", "db", 1s)}), "web b db");
  EXPECT_EQ(gist({blocked("ci", "rcu", 9s), row("web", "b", "ci", 200ms)}), "web b ci");
}

TEST(Verdict, AFloodThatAlsoWaitsForItsVictimIsStillTheCulprit) {
  EXPECT_EQ(gist({row("flood", "a", "flood", 9s), row("flood", "a", "web", 2s),
                  row("web", "a", "flood", 1s)}),
            "web a flood");
}

TEST(Verdict, ALuckyVictimIsNotTakenForTheCulprit) {
  EXPECT_EQ(judged({row("flood", "a", "web", 2s), row("web", "a", "flood", 1s),
                    row("flood", "b", "flood", 4s)})
                .culprit,
            "");
}

TEST(Verdict, NeitherOfTwoEqualsIsTheCulprit) {
  const Verdict verdict = judged({row("a", "x", "b", 3s), row("b", "x", "a", 2800ms)});
  EXPECT_EQ(verdict.culprit, "");
  EXPECT_THAT(verdict.sentences.at(1), HasSubstr("hold each other up"));
}

TEST(Verdict, AWorkloadLeadsOverInterruptsAndTheRootCgroup) {
  event::Contention interrupt = row("/", "rq.lock", "db", 2s);
  interrupt.waiter->context = "hardirq";
  EXPECT_EQ(gist({interrupt, row("/", "b", "db", 3s), row("web", "b", "/", 1s)}), "web b /");
}

TEST(Verdict, AFellowVictimIsNeverTheCulprit) {
  event::Stall stuck = stall("1", true, 6s);
  stuck.holder->cause = {.kind = "fuse"};
  const auto rows_and = [](const event::Stall& last) {
    return std::vector<event::Body>{blocked("backup", "fuse", 7s),
                                    row("web", "rtnl_mutex", "backup", 6s), last};
  };
  EXPECT_EQ(gist(rows_and(stuck)), "web rtnl_mutex ");
  stuck.root_cause = party("s3fs");
  stuck.root_cause->evidence = "server";
  EXPECT_EQ(gist(rows_and(stuck)), "web rtnl_mutex s3fs");
  EXPECT_THAT(judged(rows_and(stuck)).advice.back(), HasSubstr("explain fuse"));
}

TEST(Verdict, ADeadlockComesFirst) {
  event::Stall cycle = stall("1", true, 2s);
  cycle.deadlock = true;
  EXPECT_THAT(judged({row("db", "a", "cron", 9s), cycle}).sentences.at(1), HasSubstr("deadlock"));
}

}  // namespace
}  // namespace lockblame::view
