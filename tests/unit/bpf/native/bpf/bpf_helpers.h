// Stands in for libbpf's header of this name, so that the probes compile as ordinary C.
#pragma once

#include <string.h>

#include "tests/unit/bpf/native/probes.h"

#define UNUSED __attribute__((unused))
#define SEC(name)
#define SET_AT_LOAD
#define __ksym
#define __weak __attribute__((weak))
#define __noinline
#define __uint(name, value) int(*(name))[value]
#define __type(name, type) typeof(type)(*(name))
#define barrier() __asm__ volatile("" ::: "memory")
#define barrier_var(variable) __asm__ volatile("" : "+r"(variable))

static void* bpf_map_lookup_elem(void* table, const __u32* index);

#define bpf_ktime_get_ns() native.now
#define bpf_get_smp_processor_id() native.cpu
#define bpf_get_current_task() ((__u64)native.current)
#define bpf_get_current_task_btf() native.current
#define bpf_get_current_cgroup_id() native.current->cgroups->dfl_cgrp->kn->id
#define bpf_get_current_ancestor_cgroup_id(level) ((level) == 0 ? bpf_get_current_cgroup_id() : 0)
#define bpf_task_pt_regs(task) ((long)(task)->stack)

#define bpf_snprintf(into, size, format, values, bytes) ((void)(format), (void)(values), 0)

static void bpf_seq_write(UNUSED void* file, UNUSED const void* data, UNUSED __u32 size) {}

// As in the kernel, a field behind a null pointer reads as zeros.
static long bpf_probe_read_kernel(void* into, __u32 size, const void* from) {
  bool mapped = (__u64)from >= 4096;
  if (mapped) {
    memcpy(into, from, size);
  } else {
    memset(into, 0, size);
  }
  return mapped ? 0 : -1;
}

static long bpf_probe_read_kernel_str(char* into, __u32 size, const char* from) {
  strncpy(into, from, size - 1)[size - 1] = 0;
  return (long)strlen(into) + 1;
}

static long bpf_get_stack(UNUSED void* tracepoint, __u64* frames, __u32 size, UNUSED __u64 flags) {
  memset(frames, 0, size);
  memcpy(frames, native.frames, sizeof native.frames);
  if (!native.frames_copied) return sizeof native.frames;
  memset(frames, 0xff, native.frames_copied * sizeof *frames);
  return (long)(native.frames_copied * sizeof *frames);
}

#define bpf_get_task_stack(task, frames, size, flags) bpf_get_stack(task, frames, size, flags)
