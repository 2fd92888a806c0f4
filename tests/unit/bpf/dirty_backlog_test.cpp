#include "bpf/tracer/disks/dirty_backlog.h"

#include <gtest/gtest.h>

#include <sstream>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kMiB = 1 << 20;

class Backlogs : public testing::Test {
 protected:
  // Lets `time` pass, in which the disk does the work in `done`. Returns the cgroup that is then
  // suspected of keeping the disk busy, or 0 if there is none.
  std::uint64_t after(const DiskCounts& done, Nanos time = 200ms) {
    backlog.work_off(done, time, now += time);
    backlog.judge(now);
    return backlog.suspect().value_or(SampledParty{}).cgroup;
  }

  DirtyBacklog backlog;
  Instant now{1h};
};

TEST_F(Backlogs, AClearWriterIsTheSuspectWithItsShare) {
  backlog.add(7, 9 * kMiB, now);
  backlog.add(8, kMiB, now);
  EXPECT_EQ(after({kMiB, 0, 200}), 7);
  EXPECT_EQ(backlog.suspect()->share, 0.9);
}

TEST_F(Backlogs, EqualsAndTheKernelAreNot) {
  backlog.add(7, 5 * kMiB, now);
  backlog.add(8, 4 * kMiB, now);
  EXPECT_EQ(after({kMiB, 0, 200}), 0);
  backlog.add(0, 90 * kMiB, now);
  EXPECT_EQ(after({kMiB, 0, 200}), 0);
}

TEST_F(Backlogs, WhatTheDiskHasStoredNoLongerCounts) {
  backlog.add(7, 20 * kMiB, now);
  after({20 * kMiB, 0, 200});
  backlog.add(8, kMiB, now);
  EXPECT_EQ(after({4096, 0, 200}), 8);
}

TEST_F(Backlogs, OneWhoHasFinishedIsNotSuspectedWhenTheCountsComeLate) {
  backlog.add(7, 20 * kMiB, now);
  backlog.add(8, kMiB, now += 1s);
  EXPECT_EQ(after({20 * kMiB, 0, 900}), 8);
}

TEST_F(Backlogs, ADirectWriterIsTheSuspectOnlyWhileItWrites) {
  backlog.add(7, kMiB, now);
  EXPECT_EQ(after({kMiB, 0, 100}, 100ms), 7);
  EXPECT_EQ(after({4096, 0, 100}), 0);
  EXPECT_TRUE(backlog.is_empty());
}

TEST_F(Backlogs, OldDataStillCountsOnceItsBatchesAreMerged) {
  backlog.add(7, 9 * kMiB, now);
  for (int i = 0; i < 256; ++i) backlog.add(8, 4096, now += 1ms);
  EXPECT_EQ(after({4096, 0, 1}, 1ms), 7);
  EXPECT_EQ(backlog.suspect()->share, 0.9);
}

TEST_F(Backlogs, ADiskThatIsDeadOrBusyReadingHasNoSuspect) {
  backlog.add(7, 9 * kMiB, now);
  EXPECT_EQ(after({4096, 190, 10}), 0);
  EXPECT_EQ(after({4096, 0, 200}), 7);
  EXPECT_EQ(after({}, 1s), 0);
}

TEST(DiskCounts, AreReadByName) {
  std::istringstream text(" 254 0 vda 1 2 3 40 5 6 70 80 0 9 10\nshort line\n");
  const auto disks = parse_disk_counts(text);
  ASSERT_EQ(disks.size(), 1);
  const DiskCounts& disk = disks.at("vda");
  EXPECT_EQ(std::tuple(disk.bytes_written, disk.ms_reading, disk.ms_writing),
            std::tuple(70 * 512, 40, 80));
}

}  // namespace
}  // namespace lockblame::bpf
