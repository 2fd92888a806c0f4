#include "tests/unit/bpf/native/probes.h"

#include "bpf/probes/lockblame.bpf.c"  // NOLINT(bugprone-suspicious-include)

struct native_kernel native;

static void* bpf_map_lookup_elem(void* table, const __u32* index) {
#define SERVE(name)                                                          \
  if (table == &(name) && *index < sizeof native.name / sizeof *native.name) \
  return native.name + *index
  SERVE(cpus);
  SERVE(buckets);
  SERVE(waits);
  SERVE(marks);
  SERVE(lock_sets);
  SERVE(row_tables);
  SERVE(row_pool);
  SERVE(stacks);
  return NULL;
}

void native_reset(void) {
  memset(&native, 0, sizeof native);
  clock_gap = 0;
  draining.writer = 0;
  memset(&clocks, 0, sizeof clocks);
  memset(&layout, 0, sizeof layout);
  config = (struct lb_config){
      .bucket_mask = NATIVE_BUCKETS - 1,
      .stack_mask = NATIVE_STACKS - 1,
      .hardirq_mask = 0x0f0000,
      .nmi_mask = 0xf00000,
      .preempt_count_from_rq = sizeof(struct rq),
      .kinds = ~0ULL,
      .follow_sleeps = true,
      .count_sleeps = true,
      .stack_price = MS,
      .first_shared_row = NATIVE_FIRST_SHARED_ROW,
      .shared_rows = NATIVE_SHARED_ROWS,
  };
  for (int cpu = 0; cpu < NATIVE_CPUS; cpu++) {
    native.cpus[cpu].processor.run_queue = (__u64)&native.processors[cpu].queue;
  }
}

void native_hold(__u64 cgroup, __u64 from, __u64 to, __u64 waited_from) {
  const struct lb_actor holder = {.cgroup = cgroup, .tid = (__u32)cgroup};
  add_span(native.lock_sets->locks, &holder, from, to, waited_from);
}

struct lb_blame native_apportion(__u64 start, __u64 charged, __u64 end) {
  struct lb_period period = {.start = start, .charged = charged, .now = end, .reason = LB_UNSEEN};
  struct lb_blame blame = {};
  apportion(&blame, 0, &period);
  return blame;
}
