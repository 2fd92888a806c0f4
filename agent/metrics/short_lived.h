#pragma once

#include "agent/metrics/counter.h"
#include "output/event/workload.h"

namespace lockblame::agent {

// Decides which containers get Prometheus series of their own. A host that runs thousands of brief
// containers a day would otherwise leave a set of series for each in Prometheus, none of any use.
class ShortLived {
 public:
  explicit ShortLived(Counter::IsAlive is_alive) : is_alive_(std::move(is_alive)) {}

  // The names and the cgroup under which a workload is counted.
  struct Counted {
    std::string name;
    std::string k8s_namespace;
    std::string pod_name;
    std::uint64_t cgroup = 0;  // the metric series expire some time after this cgroup is removed
  };

  // A container is counted under the name "(short-lived)" if it is already gone when it is first
  // counted. So is a container that is known only by its id, until it has been seen for a minute.
  Counted counted_as(const event::Workload& workload, std::uint64_t cgroup, Counter::Instant now);
  void expire(Counter::Instant now);

 private:
  struct Lifetime {
    Counter::Instant first;
    Counter::Instant last;
    bool has_own_series = false;
  };

  Counter::IsAlive is_alive_;
  std::map<std::uint64_t, Lifetime> containers_;  // by cgroup
};

}  // namespace lockblame::agent
