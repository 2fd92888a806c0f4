#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "agent/options/run_options.h"
#include "agent/programs/name_server.h"
#include "bpf/tracer/tracer.h"
#include "output/event/event.h"

namespace lockblame::agent {

// Adds command lines and user stacks to ongoing stalls and hangs, if the options ask for them.
// Function names are read from a workload's own files, which can hang. So an event is held back
// only briefly for those names, and then goes out without them.
class UserSides {
 public:
  UserSides(const TraceOptions& options, const bpf::Tracer& tracer);

  void add(event::LongWait stall);
  // Returns the stalls that are ready to be sent, in the order in which they were added. With
  // `all`, it also returns those that are still waiting for names.
  std::vector<event::LongWait> take(bool all);

 private:
  struct Held {
    event::LongWait stall;
    std::chrono::steady_clock::time_point send_by;
    std::size_t unanswered_frames = 0;
  };

  // A request to the name server that is still open. The pointers lead into held_, a deque whose
  // elements never move.
  struct Question {
    Held* held;
    event::Party* party;
    std::vector<bpf::UserFrame> frames;
  };

  void look_into(Held& held, event::Party& party);
  void take_answers();

  bool wants_command_lines_;
  const bpf::Tracer& tracer_;
  std::optional<NameServer> names_;  // if user stacks are wanted
  std::deque<Held> held_;
  std::map<std::uint64_t, Question> questions_;  // by their numbers
  std::uint64_t asked_ = 0;
};

}  // namespace lockblame::agent
