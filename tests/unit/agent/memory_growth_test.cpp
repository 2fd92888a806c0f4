#include "agent/trace/memory_growth.h"

#include <gtest/gtest.h>

#include <sstream>

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;

// The host has 1,000 bytes of memory. The workloads with the cgroup ids 2 and 3 existed when the
// agent started, and the one with the id 9 was made later.
class MemoryGrowthTest : public testing::Test {
 protected:
  cgroup::Id taker(const std::map<cgroup::Id, std::uint64_t>& in_use, std::uint64_t available) {
    return growth.update(in_use, {1000, available}, 10s).value_or(MemoryGrowth::Taker{}).workload;
  }

  void SetUp() override { taker({{2, 600}, {3, 50}}, 350); }

  MemoryGrowth growth{3};
};

TEST_F(MemoryGrowthTest, TheOneThatGrewIsNamedAndNotTheLargest) {
  EXPECT_EQ(taker({{2, 600}, {3, 200}}, 200), 0);
  EXPECT_EQ(taker({{2, 600}, {3, 350}}, 50), 3);
}

TEST_F(MemoryGrowthTest, ANewWorkloadHasGrownFromNothing) {
  EXPECT_EQ(taker({{2, 600}, {3, 50}, {9, 300}}, 50), 9);
}

TEST_F(MemoryGrowthTest, NobodyIsNamedIfSeveralGrewOrSomethingUnwatchedDid) {
  EXPECT_EQ(taker({{2, 750}, {3, 200}}, 50), 0);
  EXPECT_EQ(taker({{2, 600}, {3, 160}}, 10), 0);
}

TEST(HostMemory, IsReadFromMeminfo) {
  std::istringstream text("MemTotal: 8 kB\nHugePages_Free: 0\nMemAvailable:  2 kB\n");
  const HostMemory memory = parse_host_memory(text);
  EXPECT_EQ(std::pair(memory.total_bytes, memory.available_bytes), std::pair(8192UL, 2048UL));
}

}  // namespace
}  // namespace lockblame::agent
