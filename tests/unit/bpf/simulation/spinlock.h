// Simulates a queued spinlock. Waiters get it strictly in the order of arrival. As in the kernel, a
// waiter that finds no queue spins without joining one, and so fires no tracepoint.
#pragma once

#include "tests/unit/bpf/simulation/world.h"

namespace lockblame::simulated {

class SpinlockWorld : public World {
  void* address() override { return &word_; }

  void acquire(Player& player) override {
    line_.push_back(&player);
    const bool queues = line_.size() > 2 || (line_.size() == 2 && line_[0]->waiting_since != 0);
    publish();
    if (queues) begin_wait(player, LB_SPIN);
    if (line_.size() == 1) serve_first();
  }

  void release(Player& /*player*/) override {
    line_.pop_front();
    if (!line_.empty()) after(kStealTime, [this] { serve_first(); });
    publish();
  }

  void serve_first() {
    start_hold(*line_.front());
    proceed(*line_.front());
  }

  void publish() { word_ = (line_.empty() ? 0 : 1) | (line_.size() > 1 ? 1 << 16 : 0); }

  __u32 word_ = 0;
  std::deque<Player*> line_;
};

}  // namespace lockblame::simulated
