// SPDX-License-Identifier: MIT OR GPL-2.0-only
//
// The probes run inside the scheduler and the locks' slow paths, often with a lock held. So they
// take no lock, allocate nothing and wake nobody. They count every wait, but take a stack trace for
// only a few. docs/dev/design.md describes the source folders, the tables and their limits.

#include "bpf/probes/sources/changes.bpf.h"
#include "bpf/probes/sources/files/lock_tries.bpf.h"
#include "bpf/probes/sources/files/search.bpf.h"
#include "bpf/probes/sources/locks/inspection.bpf.h"
#include "bpf/probes/sources/locks/programs.bpf.h"
#include "bpf/probes/sources/resources/disk_use.bpf.h"
#include "bpf/probes/sources/resources/limits.bpf.h"
#include "bpf/probes/sources/resources/run_queues.bpf.h"
#include "bpf/probes/sources/tasks/scan.bpf.h"
#include "bpf/probes/sources/wakeups.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";
