#pragma once

#include <chrono>
#include <csignal>

namespace lockblame::agent {

// While this object exists, SIGINT, SIGTERM and SIGHUP do not kill the process, and are reported by
// received() instead. Create it before any thread starts, so that all threads block those signals.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  // Returns whether a stop signal has arrived. Waits up to `patience` for one.
  bool received(std::chrono::nanoseconds patience = {});

 private:
  sigset_t signals_{};
  sigset_t mask_before_{};
};

}  // namespace lockblame::agent
