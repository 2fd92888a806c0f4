// What the agent needs of the process that it runs in, and of systemd if that started it.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace lockblame::agent {

// Returns a descriptor from which SIGTERM, SIGINT and SIGHUP are read; they interrupt no thread.
// Turns SIGPIPE and SIGXFSZ into errors. Call it before any thread starts.
int take_over_signals();

// Else a socket could get the number of a closed standard stream, and what is written to that.
void occupy_closed_standard_streams();

// The sd_notify(3) protocol, without ever waiting for systemd. Does nothing outside a unit of
// Type=notify.
class ServiceManager {
 public:
  using Time = std::chrono::steady_clock::time_point;

  ServiceManager();
  ServiceManager(const ServiceManager&) = delete;
  ~ServiceManager();

  void ready() { is_ready_untold_ = !tell("READY=1"); }
  void stopping() { tell("STOPPING=1"); }

  // Feeds the watchdog if that is due. Returns when it is due next.
  Time alive(Time now);

 private:
  // False if systemd has no room for it now.
  bool tell(std::string_view state);

  std::string address_;
  int socket_ = -1;
  bool is_ready_untold_ = false;
  std::chrono::microseconds period_{};
  Time due_ = Time::max();
};

}  // namespace lockblame::agent
