// What the agent needs of the process that it runs in, and of systemd if that started it.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace lockblame::agent {

// Blocks SIGTERM, SIGINT and SIGHUP, and returns a descriptor from which they can be read. Ignores
// SIGPIPE and SIGXFSZ, so that a write fails with an error instead of killing the process. Call
// this before any thread starts.
int take_over_signals();

// Opens /dev/null in place of each standard stream that is closed. Otherwise a socket could be
// given that descriptor number, and would receive whatever is written to the stream.
void occupy_closed_standard_streams();

// The sd_notify(3) protocol, without ever waiting for systemd. Does nothing outside a unit of
// Type=notify.
class ServiceManager {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  ServiceManager();
  ServiceManager(const ServiceManager&) = delete;
  ~ServiceManager();

  void ready() { is_ready_untold_ = !tell("READY=1"); }
  void stopping() { tell("STOPPING=1"); }

  // Sends systemd's watchdog a keep-alive message if one is due. Returns when the next is due.
  Instant alive(Instant now);

 private:
  // Sends a notification. Returns false if systemd's socket is full, in which case the caller must
  // send it again later.
  bool tell(std::string_view state);

  std::string address_;
  int socket_ = -1;
  bool is_ready_untold_ = false;
  std::chrono::microseconds period_{};
  Instant due_ = Instant::max();
};

}  // namespace lockblame::agent
