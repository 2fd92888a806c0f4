#include "bpf/tracer/finished_waits.h"

#include <gtest/gtest.h>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

FinishedWait finished_wait(std::uint64_t cgroup, std::uint64_t lock, Nanos length) {
  return {.sample = {.waiter = SampledParty{cgroup},
                     .context = Context::kTask,
                     .totals = {.total = length}},
          .what = lock};
}

TEST(FinishedWaits, OnlyTheLongestOfEachStallIsKeptWholeButAllKeepTheirTimes) {
  FinishedWaits waits;
  for (const Nanos length : {20ms, 90ms, 30ms}) waits.add(finished_wait(1, 7, length));
  waits.add(finished_wait(2, 7, 11ms));
  waits.add(finished_wait(1, 8, 12ms));
  FinishedWait inherited = finished_wait(1, 7, 13ms);
  inherited.inherited = true;
  waits.add(inherited);
  FinishedWait in_an_interrupt = finished_wait(1, 7, 14ms);
  in_an_interrupt.sample.context = Context::kSoftirq;
  waits.add(in_an_interrupt);

  std::vector<Nanos> whole;
  std::vector<Nanos> timed;
  for (const FinishedWait& wait : waits.longest()) whole.push_back(wait.sample.totals.total);
  for (const WaitPeriod& period : waits.periods()) timed.push_back(period.length);
  EXPECT_EQ(whole, (std::vector<Nanos>{90ms, 11ms, 12ms, 13ms}));
  EXPECT_EQ(timed, (std::vector<Nanos>{20ms, 90ms, 30ms, 11ms, 12ms, 13ms}));
}

}  // namespace
}  // namespace lockblame::bpf
