#pragma once

#include <ctime>

#include "bpf/tracer/sample.h"

namespace lockblame::bpf {

inline Nanos thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

// Keeps a job whose cost grows with the host to a small share of a core.
class Pace {
 public:
  // After each run it rests for `least`, and for `rest_per_run` times as long as that took.
  Pace(Nanos least, int rest_per_run) : least_(least), rest_per_run_(rest_per_run) {}

  // False if it was too soon.
  bool run(auto job) {
    const Instant start = std::chrono::steady_clock::now();
    if (start < next_) return false;
    job();
    next_ = start + std::max(least_, rest_per_run_ * (std::chrono::steady_clock::now() - start));
    return true;
  }

 private:
  Nanos least_;
  int rest_per_run_;
  Instant next_;
};

}  // namespace lockblame::bpf
