// Incidents on CPUs, disks, memory and limits, within one window of ten seconds.
#include <gmock/gmock.h>

#include "output/analysis/advice/controls.h"
#include "tests/unit/output/sample_judge.h"

namespace lockblame::analysis {
namespace {

using namespace samples;
using event::CauseKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

event::Row without_a_cpu(const std::string& waiter, const std::string& runner,
                         event::CpuFacts cpu) {
  event::Row made = row(waiter, "", runner, cpu.lost);
  made.awaited = event::Cause{.kind = CauseKind::kCpu, .is_estimated = true};
  made.wait = {.total = cpu.lost};
  made.cpu = cpu;
  if (made.holder) made.holder->evidence = event::Evidence::kRan;
  return made;
}

TEST(CpuIncident, AHogIsTheCulpritAndItsOwnWaitingIsNoIncident) {
  const auto found = judged(
      {without_a_cpu("web", "hog", {3s, 0.2, 0.8}), without_a_cpu("hog", "web", {3s, 0.8, 0.2})});
  EXPECT_THAT(gists_of(found), ElementsAre("web cpu hog"));
  EXPECT_EQ(found.at(0).share, 0.3);
}

TEST(CpuIncident, EqualsHaveNoCulpritAndNeedHalfOfTheTime) {
  EXPECT_THAT(judged({without_a_cpu("web", "api", {4s, 1, 1})}), IsEmpty());
  const auto found = judged({without_a_cpu("web", "api", {6s, 1, 1.2})});
  EXPECT_THAT(gists_of(found), ElementsAre("web cpu"));
  EXPECT_THAT(found.at(0).finding.blame, HasSubstr("the host is full"));
}

TEST(CpuIncident, AClientThatWaitsAMomentForItsBusyServerHasNone) {
  EXPECT_THAT(judged({without_a_cpu("pgbench", "postgres", {2900ms, 0.59, 2.06})}), IsEmpty());
}

TEST(CpuIncident, OwnThreadsCountOnceNeighboursHaveCrowdedThemTogether) {
  const event::Row behind_another = without_a_cpu("web", "api", {4s, 1, 1});
  EXPECT_EQ(judged({behind_another, without_a_cpu("web", "web", {2s, 1, 1})}).at(0).share, 0.6);
  EXPECT_THAT(judged({behind_another, without_a_cpu("web", "web", {5s, 1, 1})}), IsEmpty());
}

TEST(CpuIncident, OwnThreadsAreOrdinaryWorkHoweverLongTheyWait) {
  EXPECT_THAT(judged({without_a_cpu("build", "build", {10s, 4, 4})}), IsEmpty());
}

TEST(CpuIncident, AffinityStealAndTheKernelAreToldApart) {
  const auto finding_on = [](const event::Row& made) {
    const event::Incident incident = judged({made}).at(0);
    EXPECT_FALSE(incident.culprit);
    return incident.finding;
  };
  const event::Finding pinned = finding_on(without_a_cpu("web", "api", {3s, 1, 1, 0, 0, 1, 3}));
  EXPECT_THAT(pinned.blame, HasSubstr("may run on only 1 CPU, while 3.0 others were idle"));
  EXPECT_THAT(pinned.what_to_do, HasSubstr("/web/cpuset.cpus"));
  event::Row stolen = without_a_cpu("web", "", {3s});
  stolen.unknown_reason = event::Reason::kSteal;
  EXPECT_THAT(finding_on(stolen).blame, HasSubstr("hypervisor"));
  event::Row behind_the_kernel = without_a_cpu("web", "kernel", {3s, 1, 0.3});
  behind_the_kernel.holder->workload.role = event::Role::kKernel;
  behind_the_kernel.relation = event::Relation::kKernel;
  EXPECT_THAT(finding_on(behind_the_kernel).blame, HasSubstr("The kernel had the CPU"));
}

TEST(CpuIncident, PressureStandsInOnlyForWhatTheRowsHaveMissed) {
  const event::Pressure pressure{
      .interval = 10s, .waiter = party("web"), .cpu = 8s, .cpu_full = 8s};
  EXPECT_THAT(gists_of(judged({pressure, without_a_cpu("web", "hog", {7s, 0.1, 1})})),
              ElementsAre("web cpu hog"));
  EXPECT_THAT(gists_of(judged({pressure, without_a_cpu("web", "hog", {200ms, 0.1, 1})})),
              ElementsAre("web cpu"));
}

TEST(CpuIncident, ANextInLineLeadsOnToWhoeverHasItsCpu) {
  event::LongWait wait = stall("1", false, 2s);
  wait.relation = event::Relation::kUnknown;
  wait.unknown_reason = event::Reason::kQueue;
  wait.suspect = std::exchange(wait.holder, std::nullopt);
  wait.suspect->basis = event::Basis::kNext;
  wait.suspect->cause = {CauseKind::kCpu};
  wait.root_cause = party("hog");
  wait.root_cause->evidence = event::Evidence::kRan;
  const auto found = judged({wait});
  EXPECT_THAT(gists_of(found), ElementsAre("web rtnl_mutex hog"));
  EXPECT_THAT(found.at(0).finding.blame, HasSubstr("The next in line is a fellow victim"));
  EXPECT_THAT(found.at(0).finding.what_to_do, HasSubstr("/backup/cpu.weight"));
}

TEST(LimitAdvice, AHogThatIsThrottledIsNotToBeGivenMore) {
  event::Row throttled = without_a_cpu("hog", "hog", {5s});
  throttled.awaited = event::Cause{.kind = CauseKind::kCpuLimit, .limit = "cpu.max=400000 100000"};
  throttled.holder->evidence = event::Evidence::kLimit;
  const auto found = judged({without_a_cpu("web", "hog", {6s, 0.1, 4}), throttled});
  EXPECT_THAT(found.at(0).finding.what_to_do, HasSubstr("Raise `/sys/fs/cgroup/web/cpu.weight`"));
}

TEST(LimitAdvice, AReaderThatThrashesLeadsToTheLimitAboveIt) {
  event::Row reading = blocked("web", CauseKind::kDisk, 6s);
  reading.suspect = party("pod/app");
  reading.suspect->basis = event::Basis::kReads;
  reading.suspect->cause = {
      .kind = CauseKind::kMemoryLimit, .limit = "memory.max=1", .limit_cgroup = "/pod"};
  const event::Incident incident = judged({reading}).at(0);
  EXPECT_EQ(incident.advice, "memory-limit");
  EXPECT_THAT(incident.finding.what_to_do,
              HasSubstr("Raise or remove `/sys/fs/cgroup/pod/memory.max`"));
}

TEST(MemoryIncident, WhoeverTookTheMemoryIsTheSuspectOfReclaim) {
  event::Pressure pressure{
      .interval = 10s, .waiter = party("web"), .memory = 3s, .suspect = party("leak")};
  pressure.suspect->basis = event::Basis::kMemory;
  EXPECT_THAT(gists_of(judged({pressure})), ElementsAre("web memory leak?"));
  EXPECT_THAT(gists_of(judged({pressure, blocked("web", CauseKind::kReclaim, 2s)})),
              ElementsAre("web reclaim leak?"));
  event::Row faults = blocked("web", CauseKind::kPage, 4s);
  faults.waiter->stack = {"filemap_fault+0x1"};
  pressure.memory.reset();
  EXPECT_THAT(gists_of(judged({pressure, faults})), ElementsAre("web memory leak?"));
}

TEST(Controls, AreNamedAsTheWorkloadsOwnerKnowsThem) {
  const event::Workload in_a_pod{.cgroup_path = "/kubepods/a.scope",
                                 .k8s_namespace = "shop",
                                 .pod_name = "web-1",
                                 .k8s_container = "app"};
  EXPECT_EQ(control_in_words(Control::kCpuLimit, in_a_pod),
            "`resources.limits.cpu` of the container app in the pod shop/web-1");
  EXPECT_EQ(control_in_words(Control::kIoLimit, in_a_pod),
            "`/sys/fs/cgroup/kubepods/a.scope/io.max`");
  EXPECT_EQ(control_in_words(Control::kMemoryHigh, {.cgroup_path = "/system.slice/db.service"}),
            "`MemoryHigh=` of db.service (`systemctl set-property`)");
  EXPECT_EQ(control_in_words(Control::kMemoryMax, {.name = "db", .runtime = "docker"}),
            "`--memory` of the container db (`docker update`)");
}

}  // namespace
}  // namespace lockblame::analysis
