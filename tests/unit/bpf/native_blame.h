#pragma once

#include "bpf/probes/tables.h"

#ifdef __cplusplus
extern "C" {
#endif

void native_reset(void);
void native_hold(__u64 cgroup, __u64 from, __u64 to, __u64 waited_from);
struct lb_blame native_apportion(__u64 start, __u64 charged, __u64 end);

#ifdef __cplusplus
}
#endif
