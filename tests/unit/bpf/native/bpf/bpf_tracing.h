// Stands in for libbpf's header of this name. Each BPF program becomes an ordinary function, which
// the tests call.
#pragma once

#define BPF_PROG(name, ...) name(__attribute__((unused)) void* ctx __VA_OPT__(, ) __VA_ARGS__)
