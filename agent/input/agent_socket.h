#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <system_error>

#include "agent/input/event_lines.h"

namespace lockblame::agent {

// Reads events from a running agent's socket without ever blocking, starting with the agent's last
// minute of history. Reconnects if the connection is lost.
class AgentSocket {
 public:
  AgentSocket(std::string path, EventReceiver receiver);
  ~AgentSocket() { disconnect(); }
  AgentSocket(const AgentSocket&) = delete;
  AgentSocket& operator=(const AgentSocket&) = delete;

  std::error_code connect();

  // Passes the events that have arrived to the receiver. Throws std::invalid_argument if a line is
  // too long or has a newer schema.
  void pump();

  [[nodiscard]] bool connected() const { return descriptor_ >= 0; }

 private:
  void disconnect();

  std::string path_;
  EventReceiver receiver_;
  int descriptor_ = -1;
  std::optional<EventLines> lines_;  // new for each connection, so half a line is forgotten
  std::chrono::steady_clock::time_point retry_;
};

}  // namespace lockblame::agent
