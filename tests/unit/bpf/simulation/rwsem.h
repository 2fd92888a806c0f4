// Simulates a kernel rwsem. Only tasks that join its wait queue fire tracepoints. Spinning writers
// and newly arrived readers may take it ahead of the queue, until the first task in the queue has
// waited for more than kTooLong.
#pragma once

#include <algorithm>

#include "tests/unit/bpf/simulation/world.h"

namespace lockblame::simulated {

class RwsemWorld : public World {
  static constexpr __u64 kTooLong = 4 * kMs;

  void* address() override { return &lock_; }
  [[nodiscard]] bool is_free() const { return !written_ && readers_ == 0; }

  void acquire(Player& player) override {
    const bool may_join = player.habits.reads && !written_ && queue_.empty();
    if (may_join || (is_free() && !reserved_)) {
      take(player);
      if (player.habits.reads) wake_first(player, "rwsem_down_read_slowpath");
    } else if (player.habits.reads) {
      enqueue(player);
    } else {
      spinners_.push_back(&player);
      after(draw(player.habits.patience), [this, &player, holds = player.holds.size()] {
        if (player.holds.size() == holds && std::erase(spinners_, &player) > 0) enqueue(player);
      });
    }
  }

  void enqueue(Player& player) {
    queue_.push_back(&player);
    publish();
    begin_wait(player, player.habits.reads ? LB_READ : LB_WRITE);
    if (player.habits.reads) return fall_asleep(player, [this, &player] { proceed(player); });
    try_as_writer(player);
  }

  void try_as_writer(Player& player) {
    const bool first = queue_.front() == &player;
    if (is_free() && (first || !reserved_)) return take(player);
    if (first) reserve_if_overdue();
    fall_asleep(player, [this, &player] { try_as_writer(player); });
  }

  void reserve_if_overdue() {
    reserved_ = reserved_ || now() - queue_.front()->waiting_since > kTooLong;
    publish();
  }

  void grant(Player& player) {
    if (!queue_.empty() && queue_.front() == &player) reserved_ = false;
    std::erase(queue_, &player);
    std::erase(spinners_, &player);
    written_ = !player.habits.reads;
    readers_ += player.habits.reads ? 1 : 0;
    lock_.owner.counter = player.thread.address() | (player.habits.reads ? 1 : 0);
    publish();
    start_hold(player);
  }

  void take(Player& player) {
    grant(player);
    proceed(player);
  }

  // Wakes the front of the queue. A writer there is only woken, and must take the lock itself. If a
  // reader is there, all queued readers are given the lock, unless a writer has taken it meanwhile.
  void wake_first(Player& waker, std::string_view function) {
    if (queue_.empty()) return;
    if (!queue_.front()->habits.reads) {
      if (!waker.habits.reads || function == "rwsem_wake")
        wake_up(waker, *queue_.front(), function);
      return;
    }
    if (written_) return reserve_if_overdue();
    std::vector<Player*> batch;
    std::ranges::copy_if(queue_, std::back_inserter(batch),
                         [](const Player* waiter) { return waiter->habits.reads; });
    for (Player* reader : batch) grant(*reader);
    for (Player* reader : batch) wake_up(waker, *reader, function);
  }

  void release(Player& player) override {
    // As in the kernel, only a writer clears the owner field. A reader's task address stays there
    // after that reader has unlocked.
    if (written_) lock_.owner.counter = 0;
    readers_ -= player.habits.reads ? 1 : 0;
    written_ = false;
    publish();
    if (!is_free()) return;
    after(kStealTime, [this] {
      if (is_free() && !reserved_ && !spinners_.empty()) take(*spinners_.front());
    });
    if (!queue_.empty()) after(kWakeTime, [this, &player] { wake_first(player, "rwsem_wake"); });
  }

  void publish() {
    lock_.count.counter =
        (written_ ? 1 : 0) | (queue_.empty() ? 0 : 2) | (reserved_ ? 4 : 0) | readers_ << 8;
  }

  rw_semaphore lock_{};
  bool written_ = false;
  bool reserved_ = false;
  long readers_ = 0;
  std::deque<Player*> spinners_;
  std::deque<Player*> queue_;
};

}  // namespace lockblame::simulated
