// Threads that take turns at one lock, in simulated time, with the true record of who held it.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/unit/bpf/native/machine.h"

namespace lockblame::simulated {

struct Range {
  __u64 least = 0;
  __u64 most = 0;
};

struct Habits {
  Range hold;
  Range pause;                          // between a release and the next attempt
  Range cpu_delay{5 * kUs, 200 * kUs};  // from a wake-up until it runs
  Range patience{};                     // how long it spins before it sleeps
  bool reads = false;
  bool only_tries = false;
};

struct Interval {
  __u64 from = 0;
  __u64 to = 0;
};

struct Player {
  Thread& thread;
  Habits habits;
  std::vector<Interval> holds;  // the last is open while it holds the lock
  __u64 waiting_since = 0;
  std::function<void()> on_waking;  // set while it sleeps
};

struct Outcome {
  __u64 blamed = 0;
  __u64 held = 0;  // waiting in which somebody held the lock
  __u64 overcharged = 0;
  __u64 worst_overcharge = 0;
  std::string worst_case;
  __u64 unaccounted = 0;
  __u64 blamed_in_long_waits = 0;
  __u64 held_in_long_waits = 0;
  Charges on_holders;
  __u64 unsampled = 0;
};

// Each kind of lock adds how it is taken and released, and fires the tracepoints that Linux would.
class World : public Machine {
 public:
  World(const World&) = delete;
  World() = default;
  virtual ~World() = default;

  Outcome play(const std::vector<Habits>& cast, unsigned seed, __u64 duration);

 protected:
  // A spinner takes a free lock before the releaser has got as far as waking anyone.
  static constexpr __u64 kStealTime = 100;
  static constexpr __u64 kWakeTime = 300;

  virtual void acquire(Player& player) = 0;
  virtual void release(Player& player) = 0;
  virtual void* address() = 0;

  __u64 draw(Range range);
  void after(__u64 delay, std::function<void()> step);
  void rest(Player& player);

  void begin_wait(Player& player, unsigned flags);
  static void fall_asleep(Player& player, std::function<void()> on_waking);
  // Like the kernel's, it is silent if the sleeper is awake already.
  void wake_up(Player& waker, Player& sleeper, std::string_view function);
  static void start_hold(Player& player);
  // Ends its wait, if it had one, and has it release the lock in time.
  void proceed(Player& player);

 private:
  void judge(Player& waiter);
  void watch(unsigned look);

  std::deque<Player> players_;
  std::multimap<__u64, std::function<void()>> steps_;
  std::mt19937_64 random_;
  Outcome outcome_;
};

}  // namespace lockblame::simulated
