#pragma once

#include <ctime>

#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

inline Nanos thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

// Limits how often a repeated job runs, so that it uses only a small share of one core. This is for
// jobs that take longer on a larger host, such as a scan of all tasks.
class Pace {
 public:
  // After each run, the job must pause for `rest_per_run` times as long as the run took, and for at
  // least `least`. Time in which the job could have run but did not is saved up, to at most
  // `savings`, and shortens later pauses. For example, with a `rest_per_run` of 100 and savings of
  // 10 s, a job that has been idle can run for 100 ms in all before it has to pause.
  Pace(Nanos least, int rest_per_run, Nanos savings = {})
      : least_(least), rest_per_run_(rest_per_run), savings_(savings) {}

  // Runs the job and returns true, or returns false if the pause after its last run is not over.
  bool run(auto job) {
    const Instant start = std::chrono::steady_clock::now();
    if (start < next_) return false;
    job();
    next_ = std::max(next_, start - savings_) +
            std::max(least_, rest_per_run_ * (std::chrono::steady_clock::now() - start));
    return true;
  }

 private:
  Nanos least_;
  int rest_per_run_;
  Nanos savings_;
  Instant next_;
};

}  // namespace lockblame::bpf
