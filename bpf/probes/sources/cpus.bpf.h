// The probes' per-CPU state, and the meters with which they measure their own cost.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/sources/tables.h"

TABLE(cpus, struct lb_cpu, 1);

static __always_inline struct lb_cpu* this_cpu(void) {
  return entry_of(&cpus, bpf_get_smp_processor_id());
}

static __always_inline __u64 context_on(struct lb_cpu* cpu) {
  return bounded(current_context(&cpu->processor), LB_CONTEXTS);
}

// Counts a run of a probe, and starts timing it for one run in every LB_RUNS_PER_SAMPLE.
// Multiplying the count by the golden ratio spreads the timed runs evenly, with no fixed period
// that a workload could fall into step with.
static __always_inline void start_meter(struct lb_meter* meter) {
  if ((__u32)(++meter->runs * 0x9e3779b9) < 0xffffffff / LB_RUNS_PER_SAMPLE)
    meter->started = bpf_ktime_get_ns();
}

// A run of a probe that takes longer than this is assumed to have been interrupted, and counts as
// this long.
#define LONGEST_RUN (200 * US)

static __always_inline int stop_meter(struct lb_meter* meter) {
  if (!meter->started) return 0;
  meter->sampled_ns += earlier(bpf_ktime_get_ns() - meter->started, LONGEST_RUN);
  meter->started = 0;
  return 0;
}
