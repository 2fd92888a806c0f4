#pragma once

#include <chrono>
#include <csignal>

namespace lockblame::agent {

// While it lives, SIGINT, SIGTERM and SIGHUP ask to stop instead of killing the process.
// Make it before any thread starts.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  // Whether one came, waiting at most this long for it.
  bool received(std::chrono::nanoseconds patience = {});

 private:
  sigset_t signals_{};
  sigset_t mask_before_{};
};

}  // namespace lockblame::agent
