#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <system_error>

#include "agent/input/event_lines.h"

namespace lockblame::agent {

// Reads a running agent's socket, from a minute back, without ever blocking. It connects again when
// the socket is lost.
class AgentSocket {
 public:
  AgentSocket(std::string path, Receiver receiver);
  ~AgentSocket() { disconnect(); }
  AgentSocket(const AgentSocket&) = delete;
  AgentSocket& operator=(const AgentSocket&) = delete;

  std::error_code connect();

  // Hands on what has arrived. Throws std::invalid_argument as EventLines does.
  void pump();

  [[nodiscard]] bool connected() const { return descriptor_ >= 0; }

 private:
  void disconnect();

  std::string path_;
  Receiver receiver_;
  int descriptor_ = -1;
  std::optional<EventLines> lines_;  // new for each connection, so half a line is forgotten
  std::chrono::steady_clock::time_point retry_;
};

}  // namespace lockblame::agent
