// How the probes reach their tables, their settings and the kernel's memory.
#pragma once

#include "bpf/probes/kernel/vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "bpf/probes/kernel/basics.bpf.h"
#include "bpf/probes/kernel/config.h"

// Every table is a plain array that the agent maps into its own memory, so using a table never
// takes a lock, allocates memory or wakes a task. A table that is declared with one entry gets its
// real size from the agent, before the probes are loaded.
#define TABLE(name, entry, entries)    \
  struct {                             \
    __uint(type, BPF_MAP_TYPE_ARRAY);  \
    __uint(map_flags, BPF_F_MMAPABLE); \
    __uint(max_entries, entries);      \
    __type(key, __u32);                \
    __type(value, entry);              \
  } name SEC(".maps")

static __always_inline void* entry_of(void* table, __u32 index) {
  return bpf_map_lookup_elem(table, &index);
}

#ifndef SET_AT_LOAD
#define SET_AT_LOAD const volatile
#endif

SET_AT_LOAD struct lb_config config = {};
struct lb_layout layout;

#ifdef __bpf__
// A kernel that is locked down refuses to load any probe that could call these two helpers. On such
// a kernel these macros make every read by address fail, and the probes know only what their
// tracepoints pass to them. A failed bpf_probe_read_kernel() fills the destination with zeros if
// `size` is a compile-time constant, and otherwise leaves the destination unchanged.
#define bpf_probe_read_kernel(into, size, from)                                                   \
  (config.locked_down ? (__builtin_memset(into, 0, __builtin_constant_p(size) ? (size) : 0), -1L) \
                      : (bpf_probe_read_kernel)(into, size, from))
#define bpf_probe_read_kernel_str(into, size, from) \
  (config.locked_down ? -1L : (bpf_probe_read_kernel_str)(into, size, from))
#endif

extern void* bpf_rdonly_cast(const void* object, __u32 type) __ksym __weak;  // 6.2
extern struct task_struct* bpf_task_from_pid(__s32 tid) __ksym __weak;       // 6.2
extern void bpf_task_release(struct task_struct* task) __ksym __weak;        // 6.2
extern struct kmem_cache* bpf_get_kmem_cache(__u64 address) __ksym __weak;   // 6.13

#define CAST(type, address) \
  ((type*)bpf_rdonly_cast((void*)(address), bpf_core_type_id_kernel(type)))

// Reads a field of the struct at an address that is held as an integer, or gives 0 if it cannot be
// read. From Linux 6.2 this takes one instruction. Older kernels need a call to a helper.
#define LOAD(type, address, field) \
  (config.direct_loads ? CAST(type, address)->field : BPF_CORE_READ((type*)(address), field))

// These two read 8 or 4 bytes at any address. LOAD() must be given a kernel type and a field, so
// each uses an unrelated struct whose first field happens to have the right size.
static __always_inline __u64 load_word(__u64 address) {
  return LOAD(struct load_weight, address, weight);
}

static __always_inline __u32 load_int(__u64 address) {
  return LOAD(struct rcu_sync, address, gp_state);
}

// Reads a pointer field as an integer. The BPF verifier restricts storing pointers and doing
// arithmetic on them, but allows both for an integer.
#define POINTER(type, address, field) load_word((address) + bpf_core_field_offset(type, field))

// BITS() reads a bit field, or a field whose size differs between kernels. It assumes little-endian
// byte order, which x86-64 and arm64 both have.
#ifdef __bpf__
#define FIELD_INFO(type, field, what) __builtin_preserve_field_info(((type*)0)->field, what)
#define BITS(type, address, field)                                       \
  (load_word((address) + FIELD_INFO(type, field, BPF_FIELD_BYTE_OFFSET)) \
       << FIELD_INFO(type, field, BPF_FIELD_LSHIFT_U64) >>               \
   FIELD_INFO(type, field, BPF_FIELD_RSHIFT_U64))
#else
#define BITS(type, address, field) (((type*)(address))->field)
#endif

// Turns a pointer into an integer. The verifier allows no arithmetic on a typed pointer, even after
// a cast, but it treats a copy made by bpf_probe_read_kernel() as a plain number.
static __always_inline __u64 plain_number(const void* pointer) {
  __u64 number = 0;
  bpf_probe_read_kernel(&number, sizeof number, (const void*)&pointer);
  return number;
}
