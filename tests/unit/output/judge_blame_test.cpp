// Tests which waiting counts as an incident, and who is named as its culprit or suspect. All the
// events of a test fall within one window of ten seconds.
#include <gmock/gmock.h>

#include "tests/unit/output/sample_judge.h"

namespace lockblame::analysis {
namespace {

using namespace samples;
using event::CauseKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

std::vector<std::string> gists(const std::vector<event::Body>& bodies) {
  return gists_of(judged(bodies));
}

event::Row with_suspect(event::Row row, const std::string& name, event::Basis basis) {
  row.suspect = party(name);
  row.suspect->basis = basis;
  return row;
}

TEST(Incident, SaysHowMuchWhoAndWhatToDo) {
  event::Row listing = short_waits("web", "inode.i_rwsem", "backup", 14s);
  std::get<event::Lock>(listing.awaited).instance = "uploads";
  listing.holder->stack = {"iterate_dir+0x12"};
  listing.hold = {3, 3500ms, 900ms};
  const event::Incident incident =
      judged({listing, event::Pressure{10s, party("web"), 3500ms}}).at(0);
  EXPECT_THAT(
      incident.finding.sentences(),
      ElementsAre(
          "web was stuck 35% of the time for 10.0 s, on the directory \"uploads\" (inode.i_rwsem).",
          "backup holds it for up to 900 ms at a time. That is proved for 100% of this waiting.",
          HasSubstr("lists a huge directory"), StartsWith("What to do: ")));
  EXPECT_EQ(incident.share, 0.35);
  EXPECT_EQ(incident.waiting, 14s);
  EXPECT_EQ(incident.advice, "inode.i_rwsem");
}

TEST(Incident, AdviceFollowsWhatTheHolderWasDoing) {
  const auto cause_under = [](const char* function) {
    event::Row made = short_waits("db", "mm_struct.mmap_lock", "other", 2s);
    made.holder->caller = function;
    return judged({made}).at(0).finding.likely_cause;
  };
  EXPECT_THAT(cause_under("show_smaps_rollup"), HasSubstr("monitor"));
  EXPECT_THAT(cause_under("__vm_munmap"), HasSubstr("allocator"));
}

TEST(Incident, AdviceSpeaksOfSomebodyElseOnlyIfOneIsNamed) {
  for (const CauseKind kind : {CauseKind::kJournal, CauseKind::kPage, CauseKind::kWriteback}) {
    event::Row sync = blocked("redis", kind, 3s);
    sync.waiter->syscall = "fdatasync";
    EXPECT_THAT(gists({sync}), IsEmpty());
    sync.wait = {1, 3s, 3s, 3s};
    const event::Finding alone = judged({sync}).at(0).finding;
    EXPECT_THAT(alone.likely_cause + alone.what_to_do, Not(HasSubstr("else")));
  }
  const auto behind_a_writer = judged(
      {with_suspect(blocked("redis", CauseKind::kJournal, 3s), "etl", event::Basis::kWrites)});
  EXPECT_THAT(behind_a_writer.at(0).finding.likely_cause, HasSubstr("The suspect writes in bulk"));
}

TEST(Incident, EachSortOfWaitingHasItsThreshold) {
  EXPECT_THAT(gists({short_waits("web", "a", "db", 490ms)}), IsEmpty());
  EXPECT_THAT(gists({short_waits("web", "a", "db", 510ms)}), ElementsAre("web a db"));
  EXPECT_THAT(gists({blocked("web", CauseKind::kIoLimit, 990ms)}), IsEmpty());
  EXPECT_THAT(gists({blocked("web", CauseKind::kIoLimit, 1010ms)}), ElementsAre("web io-limit"));
  EXPECT_THAT(gists({row("web", "a", "", 990ms)}), IsEmpty());
  EXPECT_THAT(gists({row("web", "a", "", 1s)}), ElementsAre("web a"));
}

TEST(Incident, AWorkloadsOwnOrdinaryWorkIsNone) {
  EXPECT_THAT(gists({short_waits("db", "a", "db", 30s), short_waits("db", "b", "", 9s),
                     blocked("db", CauseKind::kDisk, 9s), blocked("db", CauseKind::kRcu, 5s)}),
              IsEmpty());
}

TEST(Incident, ItsOwnThreadsDoNotHideANeighbour) {
  const auto found = judged({short_waits("db", "a", "db", 6s), short_waits("db", "a", "cron", 2s)});
  EXPECT_THAT(gists_of(found), ElementsAre("db a cron"));
  EXPECT_EQ(found.at(0).share, 0.2);
}

TEST(Incident, ManyThreadsBehindOneShortHoldLoseOnlyThatHold) {
  event::Row crowd = short_waits("db", "a", "monitor", 6s);
  crowd.hold = {1, 90ms, 90ms};
  EXPECT_THAT(gists({crowd}), IsEmpty());
}

TEST(Incident, ChildCgroupsAreOneWorkloadAndNamesakesAreTwo) {
  std::vector<event::Body> bodies;
  for (const std::string path : {"/a/web/1", "/a/web/2", "/a/web/3", "/b/web"}) {
    event::Row child = short_waits("web", "a", "db", 1s);
    child.waiter->workload.cgroup_path = path;
    bodies.insert(bodies.end(), {child, event::Pressure{10s, *child.waiter, 1s}});
  }
  const auto found = judged(bodies);
  ASSERT_EQ(found.size(), 2);
  for (const event::Incident& each : found) EXPECT_EQ(each.share, 0.1);
}

TEST(Pressure, AloneShowsALimitOrAWantOfCpu) {
  const event::Pressure throttled{
      .interval = 10s, .waiter = party("web"), .cpu = 5600ms, .throttled = 5600ms};
  EXPECT_THAT(gists({throttled}), ElementsAre("web cpu-limit web"));
  EXPECT_EQ(judged({throttled}).at(0).share, 0.56);
  event::Pressure from_above = throttled;
  from_above.has_cpu_limit = false;
  EXPECT_THAT(gists({from_above}), ElementsAre("web cpu-limit"));
  EXPECT_THAT(gists({event::Pressure{.interval = 10s, .waiter = party("web"), .cpu = 7700ms}}),
              ElementsAre("web cpu"));
}

TEST(Pressure, OfThreadsThatWaitForEachOthersCpuIsNoIncident) {
  EXPECT_THAT(gists({event::Pressure{
                  .interval = 10s, .waiter = party("make"), .cpu = 10s, .cpu_full = 300ms}}),
              IsEmpty());
}

TEST(Pressure, ThrottlingOnManyCpusCountsOnce) {
  const event::Pressure brief{.interval = 10s,
                              .waiter = party("web"),
                              .cpu = 200ms,
                              .throttled = 3200ms,
                              .cpu_full = 200ms};
  EXPECT_THAT(gists({brief}), IsEmpty());
}

TEST(Pressure, OnMemoryGoesToTheLimitThatRowsShow) {
  const event::Pressure starved{.interval = 10s, .waiter = party("web"), .memory = 7s};
  EXPECT_THAT(gists({starved}), ElementsAre("web memory"));
  const auto found = judged({starved, blocked("web", CauseKind::kMemoryLimit, 200ms)});
  EXPECT_THAT(gists_of(found), ElementsAre("web memory-limit"));
  EXPECT_EQ(found.at(0).share, 0.7);
}

TEST(Pressure, OnMemoryIncludesFileFaultsButNotReads) {
  const event::Row at_limit = blocked("web", CauseKind::kMemoryLimit, 200ms);
  const event::Row reads = blocked("web", CauseKind::kPage, 6s);
  event::Row faults = reads;
  faults.waiter->stack = {"folio_wait_bit_common+0x13a", "filemap_fault+0x2e9"};
  EXPECT_THAT(gists({faults}), IsEmpty());
  EXPECT_THAT(gists({reads, at_limit}), IsEmpty());
  EXPECT_THAT(gists({faults, event::Pressure{.waiter = party("web"), .memory = 900ms}}),
              ElementsAre("web memory"));
  const auto found = judged({faults, at_limit});
  EXPECT_THAT(gists_of(found), ElementsAre("web memory-limit"));
  EXPECT_EQ(found.at(0).share, 0.6);
}

TEST(Blame, InAStormTheWaitsThatWereNotSampledDecideAmongProvedHolders) {
  const event::Row unsampled =
      with_suspect(short_waits("web", "a", "", 8s), "flood", event::Basis::kOwner);
  const event::Row proved = short_waits("web", "a", "flood", 200ms);
  EXPECT_THAT(gists({unsampled, proved}), ElementsAre("web a flood"));
  EXPECT_THAT(gists({unsampled, proved, short_waits("web", "a", "slow", 2s)}),
              ElementsAre("web a flood?"));
  EXPECT_THAT(gists({unsampled}), ElementsAre("web a flood?"));
}

TEST(Blame, OneNameDoesNotHoldItselfUpMutually) {
  event::Row shared_root = row("/", "a", "/", 2s);
  shared_root.relation = event::Relation::kUnknown;
  EXPECT_THAT(judged({shared_root}).at(0).finding.blame, StartsWith("The root cgroup holds it."));
}

TEST(Blame, AHolderOfASliverOrOneOfSeveralIsNoCulprit) {
  EXPECT_THAT(gists({row("db", "a", "", 9s), row("db", "a", "cron", 200ms)}), ElementsAre("db a"));
  EXPECT_THAT(gists({short_waits("db", "a", "x", 3s), short_waits("db", "a", "y", 2500ms)}),
              ElementsAre("db a"));
}

TEST(Blame, AFloodThatAlsoWaitsForItsVictimIsStillTheCulprit) {
  EXPECT_THAT(gists({short_waits("flood", "a", "flood", 9s), short_waits("flood", "a", "web", 2s),
                     short_waits("web", "a", "flood", 1s)}),
              ElementsAre("web a flood"));
}

TEST(Blame, ALuckyVictimIsNotTakenForTheCulprit) {
  EXPECT_THAT(gists({short_waits("flood", "a", "web", 2s), short_waits("web", "a", "flood", 1s),
                     short_waits("flood", "b", "flood", 4s)}),
              ElementsAre("flood a"));
}

TEST(Blame, NeitherOfTwoEqualsIsTheCulprit) {
  const auto found = judged({short_waits("a", "x", "b", 3s), short_waits("b", "x", "a", 2800ms)});
  EXPECT_THAT(gists_of(found), ElementsAre("a x", "b x"));
  EXPECT_EQ(found.at(0).finding.blame, "No culprit is proved: it and b hold each other up.");
}

TEST(Blame, AFellowVictimIsNeverTheCulpritAndHasNoIncidentOfItsOwn) {
  event::LongWait stuck = stall("1", true, 6s);
  stuck.holder->cause = {CauseKind::kFuse};
  event::Row link = blocked("backup", CauseKind::kFuse, 7s);
  link.wait = {1, 7s, 7s, 7s};
  const event::Row victim = row("web", "rtnl_mutex", "backup", 6s);
  EXPECT_THAT(gists({link, victim, stuck}), ElementsAre("web rtnl_mutex"));
  EXPECT_THAT(judged({link, victim, stuck}).at(0).finding.blame,
              StartsWith("No culprit is proved. The holder, backup, is only a fellow victim"));
  stuck.root_cause = party("s3fs");
  stuck.root_cause->evidence = event::Evidence::kServer;
  stuck.via = {party("cache")};
  const auto found = judged({link, victim, stuck});
  ASSERT_THAT(gists_of(found), ElementsAre("web rtnl_mutex s3fs"));
  EXPECT_EQ(found[0].advice, "fuse");
  ASSERT_EQ(found[0].via.size(), 2);
  EXPECT_EQ(found[0].via[0].workload.name + found[0].via[1].workload.name, "backupcache");
}

TEST(Blame, TheSuspectOfAStuckHolderIsPassedOn) {
  event::LongWait stuck = stall("1", true, 6s);
  stuck.holder->cause = {CauseKind::kJournal};
  EXPECT_THAT(
      gists({with_suspect(blocked("backup", CauseKind::kJournal, 7s), "etl", event::Basis::kWrites),
             stuck}),
      ElementsAre("web rtnl_mutex etl?"));
}

TEST(OtherSide, ACulpritsOwnLimitIsToldInItsVictimsIncident) {
  const auto found =
      judged({short_waits("web", "a", "backup", 3s),
              event::Pressure{.interval = 10s, .waiter = party("backup"), .throttled = 9s}});
  ASSERT_THAT(gists_of(found), ElementsAre("web a backup"));
  EXPECT_THAT(found[0].finding.blame,
              HasSubstr("backup is itself waiting for its turn under a CPU"));
}

TEST(OtherSide, ACulpritsUnrelatedTroubleIsAnIncidentOfItsOwn) {
  EXPECT_THAT(gists({row("db", "a", "", 9s), short_waits("web", "b", "db", 1s)}),
              ElementsAre("db a", "web b db"));
  EXPECT_THAT(gists({short_waits("db", "a", "cron", 5s), short_waits("web", "a", "db", 1s)}),
              ElementsAre("db a cron", "web a db"));
}

TEST(OtherSide, OneFreezeIsOneIncidentWhateverLocksItShowsOnAndHoweverTheyAreFolded) {
  event::Row named = row("web", "sb_writers.rw_sem", "backup", 9s);
  event::Row by_slab = row("web", "&kmalloc-2k+624", "backup", 8s);
  named.holder->evidence = by_slab.holder->evidence = event::Evidence::kFreeze;
  event::Row folded = row("web", "", "", 7s);
  folded.awaited = event::Lock{};
  folded.folded = true;
  EXPECT_EQ(judged({folded}).size(), 1);
  const auto found = judged({named, by_slab, folded});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].culprit->workload.name, "backup");
}

TEST(OtherSide, RowsThatLostTheirLocksNameMakeNoSecondIncident) {
  event::Row named = row("web", "", "backup", 9s);
  named.awaited = event::Lock{"sb_writers.rw_sem", "member", "percpu-rwsem", "read", "kmalloc-2k"};
  event::Row woken = row("web", "", "", 8s);
  woken.unknown_reason = event::Reason::kWakeup;
  woken.awaited = event::Lock{"&kmalloc-2k+656", "slab", "percpu-rwsem", "read", "kmalloc-2k"};
  EXPECT_THAT(gists({named, woken}), ElementsAre("web sb_writers.rw_sem backup"));
  woken.awaited = event::Lock{"&kmalloc-1k+8", "slab", "percpu-rwsem", "read", "kmalloc-1k"};
  EXPECT_EQ(judged({named, woken}).size(), 2);
}

TEST(OtherSide, ASmallIncidentDoesNotHideFarMoreWaitingOnLocksThatLostTheirNames) {
  event::Row named = short_waits("web", "", "backup", 1s);
  named.awaited = event::Lock{"inode.i_rwsem", "member", "rwsem", "write", "ext4_inode_cache"};
  event::Row nameless = row("web", "", "", 9s);
  nameless.awaited =
      event::Lock{"&ext4_inode_cache+8", "slab", "rwsem", "write", "ext4_inode_cache"};
  event::Row folded = row("web", "", "", 9s);
  folded.awaited = event::Lock{};
  folded.folded = true;
  for (const event::Row& larger : {nameless, folded}) {
    const auto found = judged({named, larger});
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(found[0].share, 0.9);
    EXPECT_FALSE(found[0].culprit);
  }
}

TEST(Severity, AWorkloadLeadsOverTheRootCgroupAndInterruptsHaveNoIncident) {
  event::Row interrupt = row("/", "rq.lock", "db", 2s);
  interrupt.waiter->context = event::Context::kHardirq;
  EXPECT_THAT(gists({interrupt, row("/", "b", "db", 3s), row("web", "c", "/", 1s)}),
              ElementsAre("web c /", "/ b db"));
}

TEST(Severity, ADeadlockComesFirst) {
  event::LongWait cycle = stall("1", true, 2s);
  cycle.deadlock = true;
  cycle.holder->state = event::State::kBlocked;
  const auto found = judged({row("db", "a", "cron", 9s), cycle});
  EXPECT_THAT(gists_of(found), ElementsAre("web rtnl_mutex", "db a cron"));
  EXPECT_THAT(found.at(0).finding.blame, StartsWith("This is a deadlock"));
  cycle.relation = event::Relation::kSelf;
  cycle.holder->workload = cycle.waiter->workload;
  EXPECT_THAT(gists({cycle}), ElementsAre("web rtnl_mutex web"));
}

}  // namespace
}  // namespace lockblame::analysis
