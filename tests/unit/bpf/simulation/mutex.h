// Simulates a kernel mutex. Spinning tasks and trylocks may take it ahead of the sleeping waiters.
// If the first sleeper wakes and finds it taken, the next unlock hands it straight to that sleeper.
#pragma once

#include <algorithm>
#include <utility>

#include "tests/unit/bpf/simulation/world.h"

namespace lockblame::simulated {

class MutexWorld : public World {
  void* address() override { return &lock_; }

  void acquire(Player& player) override {
    if (owner_ == nullptr && (sleepers_.empty() || player.habits.only_tries)) return take(player);
    if (player.habits.only_tries) return rest(player);
    begin_wait(player, LB_MUTEX | LB_SPIN);
    if (owner_ == nullptr) return take(player);
    spinners_.push_back(&player);
    publish();
    after(draw(player.habits.patience), [this, &player, since = player.waiting_since] {
      if (player.waiting_since != since || std::erase(spinners_, &player) == 0) return;
      sleepers_.push_back(&player);
      publish();
      if (owner_ == nullptr) return take(player);
      go_to_sleep(player);
    });
  }

  void go_to_sleep(Player& player) {
    begin_wait(player, LB_MUTEX);
    fall_asleep(player, [this, &player] {
      if (owner_ == nullptr || owner_ == &player) return take(player);
      if (sleepers_.front() == &player) wants_handoff_ = true;
      publish();
      begin_wait(player, LB_MUTEX | LB_SPIN);
      go_to_sleep(player);
    });
  }

  void take(Player& player) {
    owner_ = &player;
    handed_ = false;
    if (!sleepers_.empty() && sleepers_.front() == &player) wants_handoff_ = false;
    std::erase(sleepers_, &player);
    std::erase(spinners_, &player);
    publish();
    start_hold(player);
    proceed(player);
  }

  void release(Player& player) override {
    handed_ = std::exchange(wants_handoff_, false);
    owner_ = handed_ ? sleepers_.front() : nullptr;
    publish();
    after(kStealTime, [this] {
      if (owner_ == nullptr && !spinners_.empty()) take(*spinners_.front());
    });
    if (sleepers_.empty()) return;
    after(kWakeTime, [this, &player] {
      if (!sleepers_.empty()) wake_up(player, *sleepers_.front(), "__mutex_unlock_slowpath");
    });
  }

  void publish() {
    lock_.owner.counter = (owner_ != nullptr ? owner_->thread.address() : 0) |
                          (sleepers_.empty() ? 0 : 1) | (wants_handoff_ ? 2 : 0) |
                          (handed_ ? 4 : 0);
    lock_.osq.tail.counter = spinners_.empty() ? 0 : 1;
  }

  struct mutex lock_{};
  Player* owner_ = nullptr;
  bool wants_handoff_ = false;
  bool handed_ = false;  // the mutex was handed to a sleeper that has not run yet
  std::deque<Player*> spinners_;
  std::deque<Player*> sleepers_;
};

}  // namespace lockblame::simulated
