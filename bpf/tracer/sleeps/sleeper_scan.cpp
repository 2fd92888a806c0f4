#include "bpf/tracer/sleeps/sleeper_scan.h"

#include <algorithm>

#include "bpf/tracer/pace.h"

namespace lockblame::bpf {
namespace {

// The pause after a scan is this many times the CPU time that the scan took.
constexpr int kRestPerScan = 400;
// At the end of a reporting window, this smaller factor is used. An extra scan is worth its cost
// then: it finds the newest sleeps, so that their time is reported in the window in which it
// passed.
constexpr int kRestBeforeWindowEnd = 50;
constexpr Nanos kLongestRest = std::chrono::milliseconds(950);

}  // namespace

bool SleeperScan::run(Instant now, bool window_over,
                      const std::function<void(const lb_sleep&)>& visit) {
  const Nanos rest = cost_ * (window_over ? kRestBeforeWindowEnd : kRestPerScan);
  if (now - last_ < std::min(rest, kLongestRest)) return false;
  const Nanos before = thread_cpu_time();
  probes_.scan(LB_SLEEPERS, [&](const lb_sleeper& sleeper) {
    if (sleeper.watched != 0) visit(sleeper.sleep);
  });
  cost_ = thread_cpu_time() - before;
  last_ = now;
  return true;
}

}  // namespace lockblame::bpf
