#pragma once

#include "bpf/tracer/probes.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Tells the probes how far the scheduler's clock is behind the monotonic clock that they use. They
// need that to time a sleep, because the scheduler records the sleep's start by its own clock. The
// two clocks drift apart, since NTP adjusts the rate of the monotonic clock only.
class SchedulerClock {
 public:
  explicit SchedulerClock(Probes& probes) : probes_(probes) {}

  // Makes the probes time sleeps from now on. Call this after all the probes are attached.
  void start();
  void measure();

  [[nodiscard]] Instant started_at() const { return Instant(Nanos(probes_.clocks().attached_at)); }

 private:
  Probes& probes_;
  lb_clock_lag baseline_{};  // an earlier reading, against which the drift is measured
};

}  // namespace lockblame::bpf
