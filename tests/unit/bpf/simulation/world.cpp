#include "tests/unit/bpf/simulation/world.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/format.h>

namespace lockblame::simulated {
namespace {

constexpr __u64 kOpen = ~0ULL;
constexpr __u64 kLookEvery = 100 * kMs;
constexpr unsigned kLooksInAWindow = 3;
// The probes learn of a release a moment after it happens, so each hold may be blamed for this much
// more than its true length.
constexpr __u64 kSlackForEachHold = kUs;

std::vector<Interval> holds_within(const Player& holder, Interval wait) {
  std::vector<Interval> found;
  for (const Interval& hold : holder.holds | std::views::reverse) {
    if (hold.to < wait.from - kSlackForEachHold) break;
    const __u64 from = std::max(hold.from, wait.from);
    found.push_back({from, std::clamp(hold.to, from, wait.to)});
  }
  return found;
}

__u64 covered_by(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::from);
  __u64 covered = 0;
  __u64 reached = 0;
  for (const Interval& each : intervals) {
    covered += std::max(each.to, reached) - std::max(each.from, reached);
    reached = std::max(reached, each.to);
  }
  return covered;
}

}  // namespace

Outcome World::play(const std::vector<Habits>& cast, unsigned seed, __u64 duration) {
  random_.seed(seed);
  for (const Habits& habits : cast) rest(players_.emplace_back(Player{add_thread(), habits}));
  watch(1);
  for (const __u64 stop = now() + duration; now() < stop;) {
    const auto step = steps_.extract(steps_.begin());
    pass(step.key() - now());
    step.mapped()();
  }
  for (const Player& player : players_) outcome_.unsampled += reasons_of(player.thread)[LB_SAMPLED];
  return outcome_;
}

__u64 World::draw(Range range) {
  return range.least + random_() % (range.most - range.least + 1);
}

void World::after(__u64 delay, std::function<void()> step) {
  steps_.emplace(now() + delay, std::move(step));
}

void World::rest(Player& player) {
  after(kWakeTime + 1 + draw(player.habits.pause), [this, &player] { acquire(player); });
}

void World::begin_wait(Player& player, unsigned flags) {
  if (player.waiting_since == 0) player.waiting_since = now();
  begin(player.thread, address(), flags);
}

void World::fall_asleep(Player& player, std::function<void()> on_waking) {
  sleep(player.thread);
  player.on_waking = std::move(on_waking);
}

void World::wake_up(Player& waker, Player& sleeper, std::string_view function) {
  if (!sleeper.on_waking) return;
  wake(waker.thread, sleeper.thread, function);
  const __u64 delay = draw(sleeper.habits.cpu_delay);
  after(delay, [&sleeper, delay, go_on = std::exchange(sleeper.on_waking, {})] {
    // The scheduler's count of time spent waiting for a CPU leaves out the time that an idle CPU
    // takes to wake. To imitate that, only half of the delay is counted.
    run_after(sleeper.thread, delay / 2);
    go_on();
  });
}

void World::start_hold(Player& player) {
  player.holds.push_back({now(), kOpen});
}

void World::proceed(Player& player) {
  if (player.waiting_since != 0) {
    end(player.thread, address());
    judge(player);
    player.waiting_since = 0;
  }
  after(draw(player.habits.hold), [this, &player] {
    player.holds.back().to = now();
    release(player);
    rest(player);
  });
}

// Compares the blame for the wait that has just ended with the true holds. Each wait is checked by
// itself, so that too much blame in one wait cannot be cancelled by too little in another.
void World::judge(Player& waiter) {
  const Interval wait{waiter.waiting_since, now()};
  Charges charges = take_charges(waiter.thread);
  const bool is_long = wait.to - wait.from >= 2 * kMs;
  __u64 total = charges[0];
  std::vector<Interval> by_anyone;
  for (const Player& holder : players_) {
    const auto holds = &holder == &waiter ? std::vector<Interval>{} : holds_within(holder, wait);
    const __u64 allowed = covered_by(holds) + holds.size() * kSlackForEachHold;
    const __u64 charged = charges[holder.thread.id()];
    if (charged > allowed + outcome_.worst_overcharge) {
      outcome_.worst_overcharge = charged - allowed;
      outcome_.worst_case =
          fmt::format("player {} waited from {} to {} ns, and charged player {} {} ns for {} held",
                      waiter.thread.cpu, wait.from, wait.to, holder.thread.cpu, charged, allowed);
    }
    outcome_.blamed += std::min(charged, allowed);
    outcome_.overcharged += charged - std::min(charged, allowed);
    outcome_.on_holders[holder.thread.cpu] += charged;
    if (is_long) outcome_.blamed_in_long_waits += std::min(charged, allowed);
    total += charged;
    by_anyone.insert(by_anyone.end(), holds.begin(), holds.end());
  }
  outcome_.held += covered_by(by_anyone);
  if (is_long) outcome_.held_in_long_waits += covered_by(by_anyone);
  const __u64 length = wait.to - wait.from;
  outcome_.unaccounted += std::max(total, length) - std::min(total, length);
}

void World::watch(unsigned look_number) {
  after(kLookEvery, [this, look_number] {
    for (const Player& player : players_) {
      if (player.waiting_since != 0) look(player.thread, look_number % kLooksInAWindow == 0);
    }
    watch(look_number + 1);
  });
}

}  // namespace lockblame::simulated
