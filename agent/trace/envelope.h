#pragma once

#include <string>

#include "output/event/event.h"

namespace lockblame::agent {

// Adds the fields that every event has, such as the time, the host's name and the id of this agent
// process.
class Envelope {
 public:
  // If `host_name` is empty, this host's own name is used.
  explicit Envelope(const std::string& host_name);

  struct Stamp {
    event::Time time;
    event::Nanos uptime;
  };

  [[nodiscard]] Stamp now() const;
  [[nodiscard]] event::Event wrap(event::Body body, Stamp stamp, bool warning) const;

 private:
  std::string run_id_;
  std::string host_name_;
  std::string kernel_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

event::Time time_now();

}  // namespace lockblame::agent
