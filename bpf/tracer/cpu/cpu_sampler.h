#pragma once

#include <random>

#include "bpf/tracer/cpu/cpu_ledger.h"
#include "bpf/tracer/cpu/run_queues.h"

namespace lockblame::bpf {

// Decides when to take snapshots of the run queues. While no workload is waiting behind another or
// is throttled, it takes them only when the agent is awake anyway, so a quiet host pays for no
// timer.
class CpuSampler {
 public:
  CpuSampler(const Probes& probes, WorkloadOf workload_of);

  // Takes a snapshot if one is due. Returns when to call again, or Instant::max() if the agent need
  // not wake up for that.
  Instant sample(Instant now);
  // Call this at the end of each reporting window. Returns the waits for a CPU in that window.
  Samples take(Instant now);

  [[nodiscard]] const CpuLedger& ledger() const { return ledger_; }

 private:
  const Probes& probes_;
  bool is_on_;
  RunQueues queues_{probes_};
  CpuLedger ledger_;
  Instant window_start_ = std::chrono::steady_clock::now();
  Instant last_;
  Instant next_;
  Instant last_quiet_;
  Instant last_waiting_;
  Instant last_waiting_for_others_;
  std::minstd_rand jitter_{std::random_device()()};
};

}  // namespace lockblame::bpf
