#pragma once

#include <map>

#include "bpf/tracer/cpu/snapshot.h"
#include "bpf/tracer/pace.h"
#include "bpf/tracer/probes.h"

namespace lockblame::bpf {

// Takes snapshots of the scheduler's run queues. The agent leaves itself out: on its own CPU, the
// task that it displaced counts as running.
class RunQueues {
 public:
  explicit RunQueues(const Probes& probes) : probes_(probes), stolen_(probes.cpus.size()) {}

  CpuSnapshot take_snapshot(Instant now);

 private:
  void add_cpu(const lb_run_queue& queue, unsigned cpu, CpuSnapshot& snapshot);
  void add_parked_tasks(CpuSnapshot& snapshot, Instant now);

  const Probes& probes_;
  // Each CPU's total steal time at the last snapshot. Empty for a CPU that was idle then.
  std::vector<std::optional<Nanos>> stolen_;
  // From Linux 6.18 a throttled task leaves its CPU's run queue and is parked in its task group's
  // queue (cfs_rq) for that CPU. Such a "parking place" cannot be reached from the CPU's run queue,
  // so the agent remembers them. These two maps say when each place, and each task group, last had
  // a parked task.
  std::map<Address, Instant> parking_places_;
  std::map<Address, Instant> throttled_groups_;
  std::map<Address, Address> last_parked_tasks_;  // by task group
  Pace searches_{std::chrono::milliseconds(100), 500};
};

}  // namespace lockblame::bpf
