// Runs the probes' span and blame code in this process, on the history of one lock.
#include "tests/unit/bpf/native_blame.h"

#include <stdbool.h>
#include <string.h>

// These stand in for libbpf and the tables.
#define LB_NATIVE
#define __noinline
#define barrier() __asm__ volatile("" ::: "memory")
#define barrier_var(variable) __asm__ volatile("" : "+r"(variable))
#include "bpf/probes/basics.bpf.h"

static struct lb_lock_set lock_sets;
static const struct lb_config config;

static void* entry_of(void* table, __u32 index) {
  return index == 0 ? table : NULL;
}

#include "bpf/probes/blame.bpf.h"

void native_reset(void) {
  memset(&lock_sets, 0, sizeof lock_sets);
}

void native_hold(__u64 cgroup, __u64 from, __u64 to, __u64 waited_from) {
  const struct lb_actor holder = {.cgroup = cgroup, .tid = (__u32)cgroup};
  add_span(&lock_sets.locks[0], &holder, from, to, waited_from);
}

struct lb_blame native_apportion(__u64 start, __u64 charged, __u64 end) {
  const struct period period = {start, charged, end};
  struct lb_blame blame = {};
  apportion(&blame, &lock_sets.locks[0], &period, end);
  return blame;
}
