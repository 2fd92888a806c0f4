#pragma once

#include "bpf/tracer/probes.h"
#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

// Decides when to scan all tasks for sleepers. The longer a scan takes, the longer the pause after
// it: a small host is scanned at every call of run(), and a large one about once a second. That
// keeps the cost low, and still finds a hang soon.
class SleeperScan {
 public:
  explicit SleeperScan(const Probes& probes) : probes_(probes) {}

  // Calls `visit` for each sleep that may be blocked and that passes the filters. False if it was
  // too soon for a scan.
  bool run(Instant now, bool window_over, const std::function<void(const lb_sleep&)>& visit);

 private:
  const Probes& probes_;
  Instant last_;
  Nanos cost_{};
};

}  // namespace lockblame::bpf
