#include "bpf/symbols/lock.h"

#include "bpf/probes/tables.h"

namespace lockblame::bpf {

std::string_view kind_of(unsigned flags) {
  const bool has_mode = !mode_of(flags).empty();
  if ((flags & LB_MUTEX) != 0) return "mutex";
  if ((flags & LB_PERCPU) != 0) return "percpu-rwsem";
  if ((flags & LB_RT) != 0) return has_mode ? "rwlock-rt" : "rt-mutex";
  if ((flags & LB_SPIN) != 0) return has_mode ? "rwlock" : "spinlock";
  return has_mode ? "rwsem" : "semaphore";
}

std::string_view mode_of(unsigned flags) {
  if ((flags & LB_READ) != 0) return "read";
  return (flags & LB_WRITE) != 0 ? "write" : "";
}

}  // namespace lockblame::bpf
