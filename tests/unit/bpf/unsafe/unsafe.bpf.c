// A BPF program with a map type, a helper and a kfunc that allow_list_test.cpp must refuse. It is
// only compiled and inspected, and is never loaded into a kernel.
#include "../../../../bpf/probes/kernel/vmlinux.h"

#include <bpf/bpf_helpers.h>

extern struct task_struct* bpf_task_from_pid(__s32 tid) __ksym;

struct {
  __uint(type, 1);  // BPF_MAP_TYPE_HASH
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u32);
} hash SEC(".maps");

SEC("tp_btf/contention_end")
int unsafe(void) {
  __u32 key = bpf_task_from_pid(1) != 0;
  return (int)bpf_map_update_elem(&hash, &key, &key, 0);
}
