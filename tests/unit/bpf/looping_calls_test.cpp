#include "bpf/tracer/sleeps/looping_calls.h"

#include <gtest/gtest.h>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

class Loops : public testing::Test {
 protected:
  static constexpr std::uint32_t kThread = 7;

  // The thread sleeps once for 200 ms. The agent looks as that sleep ends, and again 1 ms later,
  // before the thread's next sleep begins.
  void sleep_once(std::uint64_t request = 0) {
    const std::uint32_t number = explanations_.number_of({{CauseKind::kDirtyLimit}}, now);
    calls_.add({{.tid = kThread}, {}, number, now}, fingerprint, request);
    calls_.extend(kThread, now += 200ms);
    look_after(0ms);
    look_after(1ms);
  }

  void look_after(Nanos time) {
    pending.clear();
    calls_.look(now += time, pending, finished);
  }

  Instant now{100s};
  std::uint64_t fingerprint = 1;
  std::vector<Pending> pending;
  std::vector<FinishedWait> finished;

 private:
  Explanations explanations_;
  LoopingCalls calls_{explanations_, [this](Address) { return lb_task_facts{.call = fingerprint}; },
                      1s};
};

TEST_F(Loops, SleepsOfOneCallAreOneHangUntilTheTaskGetsOn) {
  for (int i = 0; i < 10; ++i) sleep_once();
  ASSERT_EQ(pending.size(), 1);
  EXPECT_EQ(pending[0].age(now), 2010ms);
  ++fingerprint;
  look_after(100ms);
  EXPECT_TRUE(pending.empty());
  ASSERT_EQ(finished.size(), 1);
  EXPECT_EQ(finished[0].sample.totals.total, 2009ms);
}

TEST_F(Loops, ACallThatMakesProgressIsNoHang) {
  for (int i = 0; i < 10; ++i, ++fingerprint) sleep_once();
  for (int request = 1; request <= 10; ++request) sleep_once(request);
  EXPECT_TRUE(pending.empty());
  look_after(5s);
  EXPECT_TRUE(finished.empty());
}

TEST_F(Loops, OneShortSleepDoesNotGrowIntoAHang) {
  sleep_once();
  for (int i = 0; i < 50; ++i) {
    look_after(100ms);
    ASSERT_TRUE(pending.empty() && finished.empty());
  }
}

}  // namespace
}  // namespace lockblame::bpf
