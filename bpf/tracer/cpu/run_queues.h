#pragma once

#include <map>

#include "bpf/tracer/cpu/snapshot.h"
#include "bpf/tracer/pace.h"
#include "bpf/tracer/probes.h"

namespace lockblame::bpf {

// Takes snapshots of the scheduler's run queues, as they would be without the agent.
class RunQueues {
 public:
  explicit RunQueues(const Probes& probes) : probes_(probes), stolen_(probes.cpus.size()) {}

  CpuSnapshot take_snapshot(Instant now);

 private:
  void add_cpu(const lb_run_queue& queue, unsigned cpu, CpuSnapshot& snapshot);
  void add_parked_tasks(CpuSnapshot& snapshot, Instant now);

  const Probes& probes_;
  std::vector<std::optional<Nanos>> stolen_;  // each CPU's total, if it was busy at the last look
  // From Linux 6.18 throttled tasks are parked in their task group's queue for one CPU, and nothing
  // leads there from the CPU. These say when each such queue, and each group, last had any.
  std::map<Address, Instant> parking_places_;
  std::map<Address, Instant> throttled_groups_;
  std::map<Address, Address> last_parked_tasks_;  // by task group
  Pace searches_{std::chrono::milliseconds(100), 500};
};

}  // namespace lockblame::bpf
