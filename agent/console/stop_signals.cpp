#include "agent/console/stop_signals.h"

#include <algorithm>

namespace lockblame::agent {

StopSignals::StopSignals() {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, &mask_before_);
}

// Discards pending signals before unblocking them. sudo and timeout can deliver a signal twice, and
// the second would kill the process before it has written its result.
StopSignals::~StopSignals() {
  while (received()) {
  }
  pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
}

bool StopSignals::received(std::chrono::nanoseconds patience) {
  const auto nanos = std::max(patience, {}).count();
  const timespec limit{nanos / std::nano::den, nanos % std::nano::den};
  return sigtimedwait(&signals_, nullptr, &limit) > 0;
}

}  // namespace lockblame::agent
