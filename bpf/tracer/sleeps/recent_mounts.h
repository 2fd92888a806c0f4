#pragma once

#include "bpf/symbols/served_mounts.h"
#include "bpf/tracer/saved_task.h"

namespace lockblame::bpf {

// Finds the mount that a task is waiting on. That can take hundreds of reads of kernel memory, and
// thousands of threads can get stuck on one mount together, so each answer is used again for a
// second.
class RecentMounts {
 public:
  std::optional<ServedMount> awaited_by(const Places& places, const SavedTask& task, CauseKind kind,
                                        Instant now);

 private:
  struct RecentMount {
    std::uint64_t cgroup = 0;
    std::vector<__u64> frames;
    std::array<Address, 2> certain{};  // the mounts that the system call is known to use, or 0
    // The index in SavedTask::words at which the mount's address was found. Another task with the
    // same frames and the same word at that index is waiting on the same mount.
    std::size_t place_on_stack = 0;
    ServedMount mount;
  };

  std::vector<RecentMount> answers_;
  Instant answers_since_;
};

}  // namespace lockblame::bpf
