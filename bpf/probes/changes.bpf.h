// Tells the agent when cgroups and modules come and go, so that it never has to watch files.
#pragma once

#include "maps.bpf.h"

static __always_inline int publish_cgroup(struct cgroup* cgroup, const char* path, bool created) {
  if (cgroup->root->hierarchy_id != 0) return 0;
  __u32 ticket = next_ticket(&tickets.cgroup_changes);
  struct lb_cgroup_change* change = entry_of(&cgroup_changes, ticket % LB_CGROUP_CHANGES);
  if (!change) return 0;
  SHARED(change->ticket) = 0;
  barrier();
  change->created = created;
  change->id = cgroup->kn->id;
  bpf_probe_read_kernel_str(change->path, sizeof change->path, path);
  SHARED(change->ticket) = ticket;
  return 0;
}

SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(lb_cgroup_made, struct cgroup* cgroup, const char* path) {
  return publish_cgroup(cgroup, path, true);
}

SEC("tp_btf/cgroup_rmdir")
int BPF_PROG(lb_cgroup_gone, struct cgroup* cgroup, const char* path) {
  return publish_cgroup(cgroup, path, false);
}

SEC("tp_btf/module_load")
int BPF_PROG(lb_module_came) {
  next_ticket(&tickets.module_changes);
  return 0;
}

SEC("tp_btf/module_free")
int BPF_PROG(lb_module_gone) {
  next_ticket(&tickets.module_changes);
  return 0;
}
