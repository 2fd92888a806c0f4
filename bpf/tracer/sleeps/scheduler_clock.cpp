#include "bpf/tracer/sleeps/scheduler_clock.h"

#include <algorithm>

#include "bpf/tracer/pace.h"

namespace lockblame::bpf {
namespace {

constexpr int kReadings = 2;
constexpr Nanos kLeastBaseline = std::chrono::seconds(2);
// NTP changes a clock's rate by at most one part in 2,000. A drift of more than twice that is taken
// to be a jump, as when the machine was paused, and is ignored.
constexpr __s64 kMostGrowth = (1 << LB_GROWTH_SHIFT) / 1000;

__u64 monotonic_ns() {
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

}  // namespace

void SchedulerClock::start() {
  measure();
  if (baseline_.at != 0) shared(probes_.clocks().attached_at) = monotonic_ns();
}

// Measures how far the scheduler's clock lags behind the monotonic clock. Each reading takes the
// monotonic time, then asks for this thread's CPU time, which makes the scheduler update its clock,
// and then reads the scheduler's clock. That clock is thus read slightly later, so every reading
// understates the lag, and the largest is the most accurate.
void SchedulerClock::measure() {
  lb_clock_lag reading{.lag = INT64_MIN};
  for (int i = 0; i < kReadings; ++i) {
    reading.at = monotonic_ns();
    thread_cpu_time();
    const std::uint64_t theirs = probes_.scheduler_time();
    if (theirs == 0) return;
    reading.lag = std::max(reading.lag, static_cast<__s64>(reading.at - theirs));
  }
  reading.growth = baseline_.growth;
  if (baseline_.at == 0) baseline_ = reading;
  if (const Nanos elapsed(reading.at - baseline_.at); elapsed >= kLeastBaseline) {
    const __s64 growth = (reading.lag - baseline_.lag) / (elapsed.count() >> LB_GROWTH_SHIFT);
    reading.growth = std::abs(growth) > kMostGrowth ? 0 : growth;
    baseline_ = reading;
  }
  lb_clocks& clocks = probes_.clocks();
  clocks.readings[(clocks.latest + 1) % 2] = reading;
  ++shared(clocks.latest);
}

}  // namespace lockblame::bpf
