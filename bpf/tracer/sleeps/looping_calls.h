#pragma once

#include <functional>
#include <map>

#include "bpf/tracer/sleeps/blocked_task.h"
#include "bpf/tracer/sleeps/explanations.h"

namespace lockblame::bpf {

// Joins the sleeps of one system call into one wait. A writer at the dirty limit sleeps for 200 ms
// at a time, and the client of a dead NFS server wakes every few seconds to try again. Such a task
// is stuck for as long as it neither returns to its program nor makes progress.
class LoopingCalls {
 public:
  using Describe = std::function<lb_task_facts(Address task)>;

  LoopingCalls(Explanations& explanations, Describe describe, Nanos hang)
      : explanations_(explanations), describe_(std::move(describe)), hang_(hang) {}

  // Records a sleep that the kernel may repeat within one system call. `fingerprint` is a hash that
  // changes when the call returns or makes progress. `request` is when the task's NFS request
  // began, or 0. If both are unchanged, the sleep continues the thread's earlier wait. Otherwise it
  // starts a new wait.
  void add(const BlockedTask& task, std::uint64_t fingerprint, std::uint64_t request);
  // Notes that the thread's latest sleep has lasted at least up to `until`.
  void extend(std::uint32_t tid, Instant until);

  // Adds the system calls that are still stuck to `pending`. Adds the calls that have ended to
  // `finished`, if they lasted long enough to be a hang.
  void look(Instant now, std::vector<Pending>& pending, std::vector<FinishedWait>& finished);
  [[nodiscard]] const BlockedTask* find(std::uint32_t tid) const;

 private:
  struct Call {
    BlockedTask task;
    std::uint64_t fingerprint = 0;
    std::uint64_t request = 0;
    Instant last_asleep;
  };

  [[nodiscard]] bool goes_on(const Call& call, Instant now) const;

  Explanations& explanations_;
  Describe describe_;
  Nanos hang_;
  std::map<std::uint32_t, Call> calls_;  // by thread
  std::vector<Call> ended_;
};

}  // namespace lockblame::bpf
