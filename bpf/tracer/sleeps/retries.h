#pragma once

#include <map>

#include "bpf/tracer/pace.h"
#include "bpf/tracer/sleeps/explainer.h"

namespace lockblame::bpf {

// Finds tasks that are stuck without sleeping. On older kernels, a read or write of a network
// setting in /sys or /proc/sys is restarted for as long as another task holds rtnl_mutex. The task
// then makes call after call without transferring a byte. No probe sees that, so the agent polls
// while the mutex is held. A task that is using such a file, and whose calls have been transferring
// nothing, is taken to have waited since the previous poll.
class Retries {
 public:
  Retries(const Probes& probes, const Names& names, Explainer& explainer);

  // look() adds the stuck tasks to `pending`, and the time that tasks have spent retrying since the
  // last poll to `samples`. inspect() describes one of those pending waits.
  void look(Instant now, std::vector<Pending>& pending, Samples& samples);
  std::optional<Inspection> inspect(const Pending& wait);

 private:
  struct Retrier {
    lb_task_facts facts{};  // as of the last poll that found the task
    Instant seen;
    // Since when every poll has found the task on a network setting, with no bytes transferred.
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
