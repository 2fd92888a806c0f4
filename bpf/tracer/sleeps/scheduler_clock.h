#pragma once

#include "bpf/tracer/probes.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Tells the probes how far the scheduler's clock is behind theirs, so that they can time a sleep
// from the scheduler's note of its start. The two drift apart as NTP steers ours.
class SchedulerClock {
 public:
  explicit SchedulerClock(Probes& probes) : probes_(probes) {}

  // Has the probes time sleeps from now on. Call it once all are attached.
  void start();
  void measure();

  [[nodiscard]] Instant started_at() const { return Instant(Nanos(probes_.clocks().attached_at)); }

 private:
  Probes& probes_;
  lb_clock_lag baseline_{};  // an earlier reading, from which the drift is taken
};

}  // namespace lockblame::bpf
