// Simulates threads that compete for one lock. It records who really held the lock and when, so
// that the probes' blame can be compared with the truth.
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
  Range cpu_delay{5 * kUs, 200 * kUs};  // from a wake-up until the thread runs
  Range patience{};                     // how long the thread spins before it sleeps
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
  std::vector<Interval> holds;  // the last has no end yet while the player holds the lock
  __u64 waiting_since = 0;
  std::function<void()> on_waking;  // set only while the player sleeps
};

struct Outcome {
  __u64 blamed = 0;
  __u64 held = 0;  // the time waited while another player really held the lock
  __u64 overcharged = 0;
  __u64 worst_overcharge = 0;
  std::string worst_case;
  __u64 unaccounted = 0;
  __u64 blamed_in_long_waits = 0;
  __u64 held_in_long_waits = 0;
  Charges on_holders;
  __u64 unsampled = 0;
};

// There is one subclass for each kind of lock. It implements taking and releasing that lock, and
// fires the tracepoints that Linux would.
class World : public Machine {
 public:
  World(const World&) = delete;
  World() = default;
  virtual ~World() = default;

  Outcome play(const std::vector<Habits>& cast, unsigned seed, __u64 duration);

 protected:
  // The nanoseconds from a release until a spinning task takes the lock, and until the releasing
  // task wakes a sleeper. The spinner is faster, so it can steal the lock from the sleeper.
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
  // As in the kernel, this does nothing and fires no tracepoint if `sleeper` is awake already.
  void wake_up(Player& waker, Player& sleeper, std::string_view function);
  static void start_hold(Player& player);
  // Called once the player has the lock. Ends the player's wait, if it had to wait, and schedules
  // its release of the lock.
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
