#include "bpf/tracer/cpu/cpu_ledger.h"

#include <gmock/gmock.h>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// In these tests the cgroups with the ids 10 to 19 belong to one workload, whose top cgroup is 10.
// Those from 20 to 29 belong to the next, and so on. The made-up kernel address of each cgroup's
// scheduler task group is the same number as the cgroup's id.
class CpuLedgerTest : public testing::Test {
 protected:
  static lb_runnable task(std::uint64_t cgroup, std::uint32_t thread = 0) {
    return {.cgroup = cgroup,
            .task_group = cgroup,
            .tid = static_cast<std::uint32_t>(100 * cgroup + thread),
            .allowed_cpus = 64,
            .is_counted = 1};
  }

  void repeat(int times, const CpuSnapshot& snapshot) {
    for (int i = 0; i < times; ++i) ledger.add(snapshot, 10ms);
  }

  // Takes the ledger's rows. Each is given as the waiter's cgroup, the holder's cgroup (0 if there
  // is none), and the milliseconds waited.
  std::vector<std::tuple<int, int, int>> rows() {
    std::vector<std::tuple<int, int, int>> found;
    for (const Sample& row : ledger.take(10s))
      found.emplace_back(row.waiter->cgroup, row.holder ? row.holder->cgroup : 0,
                         row.totals.total / 1ms);
    return found;
  }

  std::map<Address, lb_task_group> groups{
      {1, {1, 0, LB_DEFAULT_SHARES}},
      {10, {10, 1, LB_DEFAULT_SHARES / 20, 10'000'000, 100'000'000}},
      {11, {11, 10, 9 * LB_DEFAULT_SHARES}},
      {20, {20, 1, 3 * LB_DEFAULT_SHARES}}};
  CpuLedger ledger{{[](std::uint64_t cgroup) { return cgroup / 10 * 10; },
                    [this](Address group) { return std::optional(groups[group]); },
                    [](const lb_runnable&) { return std::nullopt; }}};
};

TEST_F(CpuLedgerTest, AWaitGoesToWhoeverRunsOnThatCpuAndNotToABystander) {
  repeat(300, {{{task(20), {task(11)}}, {task(40)}}});
  repeat(100, {{{task(31), {task(12)}}, {task(40)}}});
  EXPECT_THAT(rows(), UnorderedElementsAre(std::tuple(10, 20, 3000), std::tuple(10, 30, 1000)));
  EXPECT_THAT(rows(), IsEmpty());
}

TEST_F(CpuLedgerTest, TheFactsAreThoseOfTheWorkloadsThatCompete) {
  lb_runnable pinned = task(11);
  pinned.allowed_cpus = 1;
  repeat(500, {{{task(20), {pinned}}, {task(11, 1)}, {task(20, 1)}, {}}});
  EXPECT_EQ(ledger.take(10s).at(0).cpu, (event::CpuFacts{2500ms, 1, 2, 5, 300, 1, 1}));
}

TEST_F(CpuLedgerTest, AnEqualThatStartsLateDoesNotSeemToGetLess) {
  repeat(400, {{{task(20)}}});
  for (int i = 0; i < 300; ++i) {
    repeat(1, {{{task(20), {task(11)}}}});
    repeat(1, {{{task(11), {task(20)}}}});
  }
  const event::CpuFacts facts = *ledger.take(10s).at(0).cpu;
  EXPECT_EQ(std::pair(facts.waiter_cpus, facts.holder_cpus), std::pair(0.5, 0.5));
}

TEST_F(CpuLedgerTest, AThrottledTaskWaitsForTheLimitWhoeverRuns) {
  lb_runnable throttled = task(11);
  throttled.limiting_group = 10;
  repeat(100, {{{task(20)}}, {throttled}});
  EXPECT_EQ(ledger.why_without_a_cpu(throttled.tid)->cause.limit, "cpu.max=10000 100000");
  const Sample row = ledger.take(10s).at(0);
  EXPECT_EQ(std::tuple(row.cause->kind, row.holder->cgroup, row.holder->evidence),
            std::tuple(CauseKind::kCpuLimit, 10, Evidence::kLimit));
}

TEST_F(CpuLedgerTest, StolenTimeHasNoHolder) {
  repeat(100, {{{task(11), {}, 4ms}}});
  const Sample row = ledger.take(10s).at(0);
  EXPECT_EQ(std::tuple(row.reason, row.holder.has_value(), row.totals.total),
            std::tuple(Reason::kSteal, false, 400ms));
}

TEST_F(CpuLedgerTest, SmallWaitsHaveARowOnlyIfTheyAreLargeTogether) {
  for (const int holder : {20, 30, 40}) repeat(5, {{{task(holder), {task(11)}}}});
  repeat(10, {{{task(20), {task(50)}}}});
  EXPECT_THAT(rows(), ElementsAre(std::tuple(10, 0, 150)));
}

TEST_F(CpuLedgerTest, AWokenWaiterOfALockLeadsToTheHogButHasNoRow) {
  lb_runnable woken = task(11);
  woken.is_counted = 0;
  repeat(5, {{{task(20), {woken}}}});
  EXPECT_FALSE(ledger.why_without_a_cpu(woken.tid));
  repeat(100, {{{task(20), {woken}}}});
  EXPECT_EQ(ledger.why_without_a_cpu(woken.tid)->holder->cgroup, 20);
  EXPECT_THAT(rows(), IsEmpty());
  repeat(1, {{{woken}}});
  EXPECT_FALSE(ledger.why_without_a_cpu(woken.tid));
}

TEST_F(CpuLedgerTest, ANeighbourThatTakesNoMoreThanItsShareDoesNotStarveAThread) {
  repeat(100, {{{task(20), {task(11)}}, {task(11, 1)}}});
  EXPECT_FALSE(ledger.why_without_a_cpu(task(11).tid));
}

TEST_F(CpuLedgerTest, OnlyWaitingForOthersAsksForCloseAttention) {
  using enum CpuLedger::WaitingSeen;
  EXPECT_EQ(ledger.add({{{task(20)}, {std::nullopt, {task(11)}}}}, 10ms), kNoWaiting);
  EXPECT_EQ(ledger.add({{{task(12), {task(11)}}}}, 10ms), kWaitingForOwnThreads);
  EXPECT_EQ(ledger.add({{{task(20), {task(11)}}}}, 10ms), kWaitingForOthers);
}

}  // namespace
}  // namespace lockblame::bpf
