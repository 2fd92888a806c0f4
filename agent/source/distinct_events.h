#pragma once

#include <cstdint>

#include "agent/source/unwrapper.h"
#include "output/scratch/database.h"

namespace lockblame::agent {

// Hands on each event once, however often it is offered. Stalls and hangs are held back to the end,
// where the events of each come together and in order.
class DistinctEvents {
 public:
  explicit DistinctEvents(Receiver receiver);

  void offer(event::Event&& event);

  // Returns how many were repeats.
  std::uint64_t finish();

 private:
  void note_copy(const event::Event& event, std::int64_t time, std::int64_t print);
  void hand_on_twins();

  Receiver receiver_;
  scratch::Database database_;
  scratch::Statement add_first_;
  scratch::Statement add_copy_;
  scratch::Statement find_doubtful_;
  scratch::Statement add_doubtful_;
  scratch::Statement add_stall_;
  std::uint64_t repeats_ = 0;
  bool has_doubts_ = false;
};

}  // namespace lockblame::agent
