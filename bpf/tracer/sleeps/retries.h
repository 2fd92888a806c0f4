#pragma once

#include <map>

#include "bpf/tracer/pace.h"
#include "bpf/tracer/sleeps/explainer.h"

namespace lockblame::bpf {

// Finds tasks that are stuck without sleeping. Older kernels restart a read or write of a network
// setting for as long as rtnl_mutex is held, so the task makes call after call without transferring
// a byte. No probe sees that, so the agent samples it. If a task is using such a file while the
// lock is held, and its calls have been transferring nothing, it is charged the time since the last
// sample.
class Retries {
 public:
  Retries(const Probes& probes, const Names& names, Explainer& explainer);

  // These two methods work like the methods of the same names in OpenSleeps.
  void look(Instant now, std::vector<Pending>& pending, Samples& samples);
  std::optional<Inspection> inspect(const Pending& wait);

 private:
  struct Retrier {
    lb_task_facts facts{};  // at its last sighting
    Instant seen;
    // The first of the latest run of sightings, during which the task has transferred no bytes.
    std::optional<Instant> start;
    std::uint64_t calls_at_start = 0;
    bool is_stuck = false;
  };

  [[nodiscard]] Address owner() const;
  [[nodiscard]] Sample sample_of(const Retrier& retrier, const Totals& totals,
                                 Address holder) const;
  void sight(const lb_task_facts& facts, Instant now, Address holder, Samples& samples);
  void end_run(Retrier& retrier, Samples& samples);
  void sample(Instant now, Address holder, Samples& samples);

  const Probes& probes_;
  Explainer& explainer_;
  Address lock_;
  Instant last_sample_;
  Address owner_at_last_sample_ = 0;
  Pace scans_{Nanos{}, 50};
  std::map<std::uint32_t, Retrier> retriers_;  // by thread
};

}  // namespace lockblame::bpf
