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
  // Up to `savings` of earlier idle time count as that rest, which allows a few runs in a row.
  Pace(Nanos least, int rest_per_run, Nanos savings = {})
      : least_(least), rest_per_run_(rest_per_run), savings_(savings) {}

  // False if it was too soon.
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
