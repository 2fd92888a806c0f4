// Tests how the probes record who held a lock, and how they divide a wait among those holders. The
// probes' own code runs here as ordinary C: see probes.h in this folder.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "tests/unit/bpf/native/machine.h"

namespace {

using lockblame::simulated::kMs;

std::map<__u64, __u64> due_by_cgroup(__u64 start, __u64 charged, __u64 end) {
  const lb_blame blame = native_apportion(start, charged, end);
  std::map<__u64, __u64> due;
  for (__u32 i = 0; i < blame.count; ++i) due[blame.shares[i].holder.cgroup] += blame.shares[i].due;
  return due;
}

TEST(Blame, FollowsWhoHeldTheLockForHowLong) {
  native_reset();
  native_hold(7, 10 * kMs, 40 * kMs, 10 * kMs);
  native_hold(8, 50 * kMs, 60 * kMs, 10 * kMs);
  const std::map<__u64, __u64> expected{{0, 15 * kMs}, {7, 20 * kMs}, {8, 10 * kMs}};
  EXPECT_EQ(due_by_cgroup(20 * kMs, 20 * kMs, 65 * kMs), expected);
}

TEST(Blame, AQueueOfVictimsDoesNotPushOutTheOneWhoStalledIt) {
  native_reset();
  __u64 now = 6000 * kMs;
  native_hold(7, kMs, now, kMs);
  for (__u64 victim = 100; victim < 10100; ++victim, now += 20'000)
    native_hold(victim, now, now + 10'000, kMs);
  EXPECT_EQ(due_by_cgroup(kMs, kMs, now)[7], 5999 * kMs);
}

TEST(Blame, NeverExceedsTheWaitOrWhatWasReallyHeld) {
  EXPECT_TRUE(rc::check([] {
    const auto time = [](__u64 most) {
      return *rc::gen::resize(100, rc::gen::inRange<__u64>(1, most));
    };
    const __u64 start = time(10 * kMs);
    const __u64 charged = start + time(5 * kMs);
    std::map<__u64, __u64> held;
    __u64 now = 1;
    native_reset();
    for (int holds = *rc::gen::inRange(0, 60); holds > 0; --holds) {
      const __u64 cgroup = time(10);
      const __u64 from = now + time(kMs);
      now = from + time(2 * kMs);
      native_hold(cgroup, from, now, time(now + 1));
      if (now > charged) held[cgroup] += now - std::max(from, charged);
    }
    const __u64 end = std::max(now, charged) + time(kMs);
    __u64 total = 0;
    for (const auto& [cgroup, due] : due_by_cgroup(start, charged, end)) {
      RC_ASSERT(cgroup == 0 || due <= held[cgroup]);
      total += due;
    }
    RC_ASSERT(total == end - charged);
  }));
}

}  // namespace
