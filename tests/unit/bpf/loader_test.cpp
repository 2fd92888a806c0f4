#include "bpf/tracer/loader.h"

#include <gtest/gtest.h>

namespace lockblame::bpf {
namespace {

const Features kAll{"a", "b", "c", "d"};

TEST(Loader, FeaturesThatAreRefusedTakeNoOtherWithThem) {
  const auto refuses_two = [](const Features& tried) {
    return !tried.contains("b") && !tried.contains("d");
  };
  EXPECT_EQ(most_that_load(kAll, refuses_two), (Features{"a", "c"}));
}

TEST(Loader, AKernelThatTakesAllIsAskedOnceAndOneThatTakesNothingTwice) {
  for (const bool takes : {true, false}) {
    int tries = 0;
    EXPECT_EQ(most_that_load(kAll, [&](const Features&) { return ++tries > 0 && takes; }),
              takes ? std::optional(kAll) : std::nullopt);
    EXPECT_EQ(tries, takes ? 1 : 2);
  }
}

}  // namespace
}  // namespace lockblame::bpf
