#pragma once

#include <map>

#include "bpf/tracer/pace.h"
#include "bpf/tracer/sleeps/explainer.h"

namespace lockblame::bpf {

// Finds tasks that are stuck without sleeping. Older kernels restart a read or write of a network
// setting for as long as rtnl_mutex is taken: the task makes call after call, and moves no byte.
class Retries {
 public:
  Retries(const Probes& probes, const Names& names, Explainer& explainer);

  // As for OpenSleeps.
  void look(Instant now, std::vector<Pending>& pending, Samples& samples);
  std::optional<Inspection> inspect(const Pending& wait);

 private:
  struct Retrier {
    lb_file_user last{};
    Party party;
    Instant start;
    Instant charged;
    bool is_stuck = false;
  };

  [[nodiscard]] Address owner() const;
  [[nodiscard]] Sample sample_of(const Retrier& retrier, const Totals& totals,
                                 Address holder) const;
  void scan(Instant now, Address holder, Samples& samples);
  void end_all(Samples& samples);

  const Probes& probes_;
  Explainer& explainer_;
  Address lock_;
  Address owner_at_last_look_ = 0;
  Address owner_at_last_scan_ = 0;
  Pace scans_{Nanos{}, 50};
  std::map<std::uint32_t, Retrier> retriers_;  // by thread
};

}  // namespace lockblame::bpf
