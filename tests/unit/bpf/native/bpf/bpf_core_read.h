// Replaces libbpf's bpf_core_read.h when the probes are compiled as ordinary C for the unit tests.
// In a real kernel, libbpf adjusts each field's offset as it loads the probes (CO-RE). Here every
// type and field in the probes' vmlinux.h exists, at the offset that the C compiler gives it.
#pragma once

#include <stddef.h>

#define __builtin_preserve_access_index(place) (place)
#include_next <bpf/bpf_core_read.h>

#undef bpf_core_field_exists
#undef bpf_core_field_offset
#undef bpf_core_field_size
#undef bpf_core_type_exists
#undef bpf_core_type_size
#undef bpf_core_type_id_kernel
#undef bpf_core_enum_value_exists
#undef bpf_core_enum_value
#undef BPF_CORE_READ_BITFIELD_PROBED

#define bpf_core_field_exists(field) true
#define bpf_core_field_offset(type, field) offsetof(type, field)
#define bpf_core_field_size(type, field) sizeof(((type*)0)->field)
#define bpf_core_type_exists(type) true
#define bpf_core_type_size(type) sizeof(type)
#define bpf_core_type_id_kernel(type) 0
#define bpf_core_enum_value_exists(type, name) true
#define bpf_core_enum_value(type, name) (name)
#define BPF_CORE_READ_BITFIELD_PROBED(object, field) ((object)->field)
