// Runs the probes against simulated locks, with random but seeded timing. No thread may be blamed
// for more of a wait than the time for which it really held the lock during that wait.
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <memory>

#include "tests/unit/bpf/simulation/mutex.h"
#include "tests/unit/bpf/simulation/rwsem.h"
#include "tests/unit/bpf/simulation/spinlock.h"

namespace lockblame::simulated {
namespace {

constexpr unsigned kSeeds = 20;

constexpr Range kBrief{2 * kUs, 20 * kUs};
constexpr Range kShort{100 * kUs, 900 * kUs};
constexpr Range kLong{2 * kMs, 20 * kMs};
constexpr Range kStalled{150 * kMs, 400 * kMs};

constexpr Habits kSleeper{.hold = kShort, .pause = kLong};
constexpr Habits kSlowHolder{.hold = kLong, .pause = kLong};
constexpr Habits kStuckHolder{.hold = kStalled, .pause = kLong};
constexpr Habits kSpinner{.hold = kShort, .pause = kShort, .patience = kStalled};
constexpr Habits kThief{.hold = kBrief, .pause = kLong, .patience = kStalled};
constexpr Habits kTrier{.hold = kShort, .pause = kShort, .only_tries = true};
constexpr Habits kStarved{.hold = kBrief, .pause = kLong, .cpu_delay = kStalled};
constexpr Habits kBusyWriter{.hold = kShort, .pause = kShort};
constexpr Habits kReader{.hold = kShort, .pause = kLong, .reads = true};
constexpr Habits kSlowReader{.hold = kLong, .pause = kLong, .reads = true};

template <class Kind>
std::unique_ptr<World> make() {
  return std::make_unique<Kind>();
}

struct Scene {
  const char* name;
  std::unique_ptr<World> (*world)();
  std::vector<Habits> cast;
  __u64 duration;
  // Of the waiting in which the lock really had a holder, at least this share must be blamed on
  // that holder. Without this, probes that blamed nobody would pass.
  double least_recall;
  const char* known_fault = nullptr;
};

void PrintTo(const Scene& scene, std::ostream* out) {
  *out << scene.name;
}

// clang-format off
const std::vector<Scene> kScenes{
    {"Spinlock", make<SpinlockWorld>, {kSpinner, kSpinner, kSpinner, kSpinner}, 100 * kMs, 0.85},
    {"MutexSleepers", make<MutexWorld>, {kSlowHolder, kSleeper, kSleeper, kSleeper}, 1000 * kMs, 0.98},
    {"MutexSpinners", make<MutexWorld>, {kSpinner, kSpinner, kSpinner}, 100 * kMs, 0.99,
     "a task that takes a free mutex just ahead of its spinner is not seen"},
    {"MutexStall", make<MutexWorld>, {kStuckHolder, kSleeper, kSleeper}, 2000 * kMs, 0.99},
    {"MutexThief", make<MutexWorld>, {kSlowHolder, kThief, kSleeper}, 1000 * kMs, 0.75},
    {"MutexTrylocks", make<MutexWorld>, {kSlowHolder, kTrier, kSleeper, kSleeper}, 1000 * kMs, 0.98},
    {"MutexStarvedWaiter", make<MutexWorld>, {kBusyWriter, kSpinner, kStarved, kSleeper}, 1000 * kMs, 0.02},
    {"RwsemWriters", make<RwsemWorld>, {kSlowHolder, kSleeper, kSleeper}, 1000 * kMs, 0.98},
    {"RwsemSpinningWriters", make<RwsemWorld>, {kSpinner, kSpinner, kSleeper, kSleeper}, 300 * kMs, 0.5},
    {"RwsemStall", make<RwsemWorld>, {kStuckHolder, kReader, kSleeper}, 2000 * kMs, 0.99},
    {"RwsemReaders", make<RwsemWorld>, {kSlowReader, kSlowReader, kSleeper}, 1000 * kMs, 0.95},
    {"RwsemReadersBehindAWriter", make<RwsemWorld>, {kSlowHolder, kReader, kReader, kReader}, 1000 * kMs, 0.95},
    {"RwsemThief", make<RwsemWorld>, {kSlowHolder, kThief, kReader}, 1000 * kMs, 0.15},
    {"RwsemTwoThieves", make<RwsemWorld>, {kSpinner, kSpinner, kReader}, 1000 * kMs, 0,
     "a writer that has an rwsem stolen from it, and steals it back, seems to have kept it"},
    {"RwsemStarvedWaiter", make<RwsemWorld>, {kBusyWriter, kStarved, kSlowReader, kReader}, 1000 * kMs, 0.05},
};
// clang-format on

class Simulation : public ::testing::TestWithParam<Scene> {};

TEST_P(Simulation, ChargesNobodyMoreThanTheyHeld) {
  const Scene& scene = GetParam();
  Outcome all;
  for (unsigned seed = 1; seed <= kSeeds; ++seed) {
    const Outcome outcome = scene.world()->play(scene.cast, seed, scene.duration);
    ASSERT_EQ(outcome.unaccounted, 0) << "seed " << seed;
    if (outcome.worst_overcharge > all.worst_overcharge) {
      all.worst_overcharge = outcome.worst_overcharge;
      all.worst_case = "seed " + std::to_string(seed) + ": " + outcome.worst_case;
    }
    all.blamed += outcome.blamed;
    all.overcharged += outcome.overcharged;
    all.held += outcome.held;
  }
  const double recall = static_cast<double>(all.blamed) / static_cast<double>(all.held);
  EXPECT_GE(recall, scene.least_recall);
  if (scene.known_fault == nullptr) {
    EXPECT_EQ(all.worst_overcharge, 0) << all.worst_case;
    return;
  }
  EXPECT_GT(all.worst_overcharge, 0) << "the fault is mended: take it off the list";
  const double wrong = static_cast<double>(all.overcharged) / static_cast<double>(all.held);
  EXPECT_LT(wrong, 0.02);
  std::cout << "expected failure in " << scene.name << ", " << 100 * wrong
            << "% of the waiting: " << scene.known_fault << '\n';
}

INSTANTIATE_TEST_SUITE_P(Blame, Simulation, ::testing::ValuesIn(kScenes),
                         ::testing::PrintToStringParamName());

constexpr Range kPrompt{2 * kUs, 10 * kUs};
constexpr Habits kFlood{.hold = {20 * kUs, 40 * kUs}, .pause = kBrief, .cpu_delay = kPrompt};
constexpr Habits kLight{.hold = {2 * kUs, 5 * kUs}, .pause = kBrief, .cpu_delay = kPrompt};
constexpr Habits kLightReader{
    .hold = kLight.hold, .pause = kBrief, .cpu_delay = kPrompt, .reads = true};
constexpr Range kSeldom{30 * kMs, 60 * kMs};
constexpr Habits kRareHog{.hold = kLong, .pause = kSeldom, .cpu_delay = kPrompt};
constexpr Habits kRareStall{.hold = kStalled, .pause = kSeldom, .cpu_delay = kPrompt};
constexpr Habits kRareReader{.hold = kLong, .pause = kSeldom, .cpu_delay = kPrompt, .reads = true};
constexpr Habits kRarelyStarved{.hold = kBrief, .pause = kSeldom, .cpu_delay = kStalled};

// Scenes with so many waits that the probes stop recording some holders, to limit their own cost.
// In each, the first thread of `cast` causes the most waiting. `least_recall` applies only to waits
// of 2 ms or more.
// clang-format off
const std::vector<Scene> kStorms{
    {"Rwsem", make<RwsemWorld>, {kFlood, kLight, kLightReader}, 100 * kMs, 0},
    {"Mutex", make<MutexWorld>, {kFlood, kLight, kLight}, 100 * kMs, 0},
    {"RwsemWithLongHolds", make<RwsemWorld>, {kRareHog, kLight, kLight, kLightReader}, 200 * kMs, 0.95},
    {"RwsemWithALongReader", make<RwsemWorld>, {kRareReader, kLight, kLight}, 200 * kMs, 0.95},
    {"RwsemWithStalls", make<RwsemWorld>, {kRareStall, kLight, kLight, kLightReader}, 600 * kMs, 0.95},
    {"RwsemWithAStarvedWaiter", make<RwsemWorld>, {kFlood, kLight, kRarelyStarved}, 600 * kMs, 0},
    {"MutexWithLongHolds", make<MutexWorld>, {kRareHog, kLight, kLight}, 200 * kMs, 0.95},
    {"MutexWithStalls", make<MutexWorld>, {kRareStall, kLight, kLight}, 600 * kMs, 0.95},
    {"MutexWithAStarvedWaiter", make<MutexWorld>, {kFlood, kLight, kRarelyStarved}, 600 * kMs, 0},
};
// clang-format on

class Governor : public ::testing::TestWithParam<Scene> {};

TEST_P(Governor, KeepsTotalsTheCulpritAndTheEvidenceOfLongWaits) {
  const Scene& scene = GetParam();
  Outcome all;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const auto world = scene.world();
    config.evidence_price = 4 * kMs;
    const Outcome outcome = world->play(scene.cast, seed, scene.duration);
    ASSERT_EQ(outcome.unaccounted, 0) << "seed " << seed;
    EXPECT_EQ(outcome.worst_overcharge, 0) << "seed " << seed << ": " << outcome.worst_case;
    all.unsampled += outcome.unsampled;
    all.blamed_in_long_waits += outcome.blamed_in_long_waits;
    all.held_in_long_waits += outcome.held_in_long_waits;
    for (const auto& [player, time] : outcome.on_holders) all.on_holders[player] += time;
  }
  EXPECT_GT(all.unsampled, 10 * kMs);
  EXPECT_GT(all.on_holders[0], 0);
  EXPECT_EQ(std::ranges::max_element(all.on_holders, {}, &Charges::value_type::second)->first, 0);
  EXPECT_GE(static_cast<double>(all.blamed_in_long_waits),
            scene.least_recall * static_cast<double>(all.held_in_long_waits));
}

// Here the lock's budget for recording holders is tiny. So the lock is nearly always in a "full
// rest", in which the probes time its waits but record no holders: see holders/governor.bpf.h.
TEST_P(Governor, AFullRestChargesNobodyMoreThanTheyHeld) {
  const Scene& scene = GetParam();
  Outcome all;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const auto world = scene.world();
    config.evidence_price = 0;
    config.lock_evidence_price = 2 * kMs;
    std::vector<Habits> cast = scene.cast;
    // Twelve more busy threads make the queue so long that every wait is a long one.
    cast.insert(cast.end(), 12, kFlood);
    const Outcome outcome = world->play(cast, seed, scene.duration);
    ASSERT_EQ(outcome.unaccounted, 0) << "seed " << seed;
    EXPECT_EQ(outcome.worst_overcharge, 0) << "seed " << seed << ": " << outcome.worst_case;
    all.unsampled += outcome.unsampled;
    all.blamed_in_long_waits += outcome.blamed_in_long_waits;
    all.held_in_long_waits += outcome.held_in_long_waits;
  }
  EXPECT_GT(all.unsampled, 10 * kMs);
  // The probes stop recording holders for only 8 ms at a time, so they miss at most the start of a
  // hold. A thread that holds the lock for 150 ms or more must therefore still get most of the
  // blame.
  if (scene.cast.front().hold.least == kStalled.least) {
    EXPECT_GE(static_cast<double>(all.blamed_in_long_waits),
              0.9 * static_cast<double>(all.held_in_long_waits));
  }
}

INSTANTIATE_TEST_SUITE_P(Storms, Governor, ::testing::ValuesIn(kStorms),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace lockblame::simulated
