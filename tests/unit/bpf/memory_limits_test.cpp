#include "bpf/tracer/limits/memory_limits.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

// A container, cgroup 7, in a pod, cgroup 6.
class MemoryLimitsTest : public testing::Test {
 protected:
  // Lets a second pass, in which the container reads `pages` pages from disk. `read_before` of them
  // are refaults: pages that it had in memory earlier. Returns the cgroup whose memory limit makes
  // the container thrash, or 0 if there is none.
  std::uint64_t after_reading(std::uint64_t pages, std::uint64_t read_before) {
    limits.note_reads(7, pages * page_bytes);
    counts.refaults += read_before;
    return limits.thrashing_under(7, 1, now += 1s).value_or(Limit{}).cgroup;
  }

  void SetUp() override { after_reading(0, 0); }

  std::uint64_t page_bytes = sysconf(_SC_PAGESIZE);
  std::uint64_t no_limit = INT64_MAX / page_bytes;
  lb_memory_limits counts{7, 5000, 2, {{7, 100, no_limit, 300, 0, 9}, {6, 100, 200, no_limit}}};
  MemoryLimits limits{[this](std::uint32_t) { return counts; }, std::identity()};
  Instant now{1h};
};

TEST_F(MemoryLimitsTest, TheLimitIsTheOneThatWasReached) {
  counts.levels[1].times_over_high += 50;
  EXPECT_EQ(after_reading(1000, 900), 6);
  EXPECT_EQ(limits.reached_lately(7, 1, now)->setting,
            "memory.high=" + std::to_string(200 * page_bytes));
  EXPECT_FALSE(limits.reached_lately(7, 1, now + 4s));
}

TEST_F(MemoryLimitsTest, ReadingEachPageOnceIsNoThrashing) {
  counts.levels[0].times_at_max += 50;
  EXPECT_EQ(after_reading(10'000, 100), 0);
}

TEST_F(MemoryLimitsTest, ReadingAgainBelowEveryLimitIsNotTheLimitsDoing) {
  EXPECT_EQ(after_reading(1000, 900), 0);
}

TEST_F(MemoryLimitsTest, ALimitThatWasReachedBeforeTheFirstLookCountsIfItIsStillClose) {
  counts.cgroup = 8;
  counts.levels[0].used_pages = 250;
  EXPECT_EQ(limits.reached_lately(8, 1, now)->cgroup, 7);
}

TEST_F(MemoryLimitsTest, AThreadThatHasMovedSaysNothingOfItsOldCgroup) {
  counts.cgroup = 8;
  counts.levels[0].times_at_max += 50;
  EXPECT_EQ(after_reading(1000, 900), 0);
}

}  // namespace
}  // namespace lockblame::bpf
