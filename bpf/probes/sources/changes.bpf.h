// Tells the agent when cgroups and modules come and go, so that it never has to watch files.
#pragma once

#include "bpf/probes/ledger/ring.bpf.h"
#include "bpf/probes/sources/filter.bpf.h"
#include "bpf/probes/sources/tables.h"

TABLE(cgroup_changes, struct lb_cgroup_change, LB_CGROUP_CHANGES);

static __always_inline int publish_cgroup(struct cgroup* cgroup, const char* path, bool created) {
  if (cgroup->root->hierarchy_id != 0) return 0;
  __u32 ticket = next_ticket(&tickets.cgroup_changes);
  struct lb_cgroup_change* change = open_entry(&cgroup_changes, LB_CGROUP_CHANGES - 1, ticket);
  if (!change) return 0;
  change->created = created;
  change->id = cgroup->kn->id;
  bpf_probe_read_kernel_str(change->path, sizeof change->path, path);
  publish_entry(change, ticket);
  return 0;
}

struct ascent {
  __u64 cgroup;
  __u64 path;  // the hash of the names so far
};

// Adds the cgroup's name to the hash, and moves up to its parent. Gives false, and does nothing, if
// the ascent has reached the cgroup config.top or has gone past the root.
VERIFIED_ONCE int ascend(struct ascent* ascent) {
  struct cgroup* cgroup = ascent ? (void*)ascent->cgroup : 0;
  if (!cgroup || BPF_CORE_READ(cgroup, kn, id) == config.top) return false;
  __u64 name[LB_CGROUP_NAME_WORDS] = {};
  bpf_probe_read_kernel_str((char*)name, sizeof name, BPF_CORE_READ(cgroup, kn, name));
  ascent->path = lb_hash_cgroup_name(ascent->path, name);
  ascent->cgroup = (__u64)BPF_CORE_READ(cgroup, self.parent, cgroup);
  return true;
}

VERIFIED_ONCE int note_cgroup_at(__u64 path, __u64 id, __u32 number) {
  __u64 i = bounded(number, LB_FILTER_VALUES);
  if (config.paths.ids[i] == path) SHARED(path_ids.included[i]) = id;
  if (config.excluded_paths.ids[i] == path) SHARED(path_ids.excluded[i]) = id;
  return 0;
}

// The user can filter by a cgroup's path, but the probes compare ids. If a new cgroup is at one of
// those paths, this stores its id in `path_ids`. No task can enter the cgroup before this has run,
// so none of its waits is filtered wrongly.
VERIFIED_ONCE int follow_paths(__u64 new_cgroup, __u64 id) {
  struct ascent ascent = {.cgroup = new_cgroup};
  for (int level = 0; level < LB_FILTER_DEPTH; level++) ascend(&ascent);
  if (ascend(&ascent) || !ascent.cgroup) return 0;
  for (__u32 i = 0; i < LB_FILTER_VALUES; i++) note_cgroup_at(ascent.path, id, i);
  return 0;
}

SEC("tp_btf/cgroup_mkdir")
int BPF_PROG(lb_cgroup_made, struct cgroup* cgroup, const char* path) {
  if (config.top && cgroup->root->hierarchy_id == 0)
    follow_paths(plain_number(cgroup), cgroup->kn->id);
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
