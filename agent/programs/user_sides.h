#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "agent/options/run_options.h"
#include "agent/trace/errands.h"
#include "bpf/tracer/tracer.h"
#include "output/event/event.h"

namespace lockblame::agent {

// Adds command lines and user stacks to ongoing stalls and hangs, where the options ask for them.
// Names come from a workload's own files, which can hang. So an event waits for them only briefly.
class UserSides {
 public:
  UserSides(const TraceOptions& options, const bpf::Tracer& tracer);

  void add(event::LongWait stall);
  // In the order in which they came.
  std::vector<event::LongWait> take(bool all);

 private:
  using Names = std::vector<std::future<std::string>>;  // for each frame

  struct Held {
    event::LongWait stall;
    std::chrono::steady_clock::time_point send_by;
    std::vector<Names> names;  // for each of its parties
  };

  Names look_into(event::Party& party);

  bool wants_command_lines_;
  const bpf::Tracer& tracer_;
  std::optional<Errands> errands_;  // if user stacks are wanted
  std::deque<Held> held_;
};

}  // namespace lockblame::agent
