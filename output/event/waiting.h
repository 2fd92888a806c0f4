// The fields that the Row and LongWait events share: who waits, for what, and who is behind it. An
// empty string or list, like an empty optional, is an unknown value and is left out of the JSON.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "output/event/causes.h"
#include "output/event/workload.h"

namespace lockblame::event {

struct Process {
  std::uint32_t pid = 0;
  std::string name;
  std::uint32_t thread_id = 0;
  std::string thread_name;
  std::string command_line;

  bool operator==(const Process&) const = default;
};

struct Lock {
  std::string name;
  std::string name_source;
  std::string kind;
  std::string mode;
  std::string slab;
  std::string instance;
  std::string address;
  std::string path;

  bool operator==(const Lock&) const = default;
};

// What is waited for. When small rows of output are merged ("folded") into one, the Lock or Cause
// can be empty. It then says only whether the waits were for locks or for causes.
using Awaited = std::variant<Lock, Cause>;

// The lock's name, or the cause's kind.
std::string what_of(const Awaited& awaited);

// A waiter, holder, suspect or culprit: a workload and what it was doing.
struct Party {
  Workload workload;
  std::optional<Process> process;
  Context context = Context::kNone;
  Evidence evidence = Evidence::kNone;
  State state = State::kNone;
  Basis basis = Basis::kNone;
  std::string syscall;
  std::string caller;
  std::vector<std::string> stack;
  std::optional<Lock> lock;  // for the root cause of a chain of waits, the lock that it holds
  // What this party itself waits for. If the party is blamed because others wait under its cgroup's
  // limit, this describes that limit.
  std::optional<Cause> cause;
  // For a suspect: the fraction, from 0 to 1, that it accounts for of the disk's work or of the
  // recent growth in memory use. `basis` says which.
  double share = 0;
  std::vector<std::string> user_stack;
  Delayed delayed = Delayed::kNone;
  // For a root cause whose evidence is `server`: whether it is a FUSE server or a file scanner.
  CauseKind serves = CauseKind::kNone;

  [[nodiscard]] bool is_interrupt() const { return context > Context::kTask; }
  [[nodiscard]] bool is_kernel_thread() const { return workload.role == Role::kKernel; }
  [[nodiscard]] bool is_workload() const { return !is_interrupt() && !is_kernel_thread(); }
  // Whether this party is itself waiting, for a lock or for a cause that is not its own doing.
  [[nodiscard]] bool is_stuck_too() const {
    return cause ? !has_trait(cause->kind, kOwnDoing) : state == State::kBlocked;
  }

  bool operator==(const Party&) const = default;
};

// Extra figures for waits whose cause is `cpu` or `cpu-limit`, over one reporting interval. They
// show whether the waits are due to a greedy neighbour, a full host or a narrow CPU affinity.
struct CpuFacts {
  // The wall time that the waiter lost, weighted by the fraction of its runnable threads that
  // waited. If one of four threads waits for a second, a quarter of a second is lost.
  std::chrono::nanoseconds lost{};
  double waiter_cpus = 0;  // how many CPUs the waiter and the holder kept busy, on average
  double holder_cpus = 0;
  // The values of cpu.weight with which the waiter and the holder compete, or 0 if they do not
  // apply. For containers of two pods, they are the pods' weights.
  unsigned waiter_weight = 0;
  unsigned holder_weight = 0;
  unsigned allowed_cpus = 0;  // CPUs that the waiting threads may run on; 0 means all
  double idle_cpus = 0;       // how many of the host's CPUs were idle meanwhile, on average

  [[nodiscard]] bool is_kept_from_idle_cpus() const { return allowed_cpus > 0 && idle_cpus >= 0.5; }

  bool operator==(const CpuFacts&) const = default;
};

// Workloads that share a CPU all wait for each other. So the holder, which had the CPU, is blamed
// only if it uses clearly more CPU time than the waiter.
constexpr bool takes_far_more_cpu(double holders_use, double waiters_use) {
  return holders_use > 0 && holders_use >= 1.5 * waiters_use;
}

struct Waiting {
  Awaited awaited;
  Relation relation = Relation::kUnknown;
  Reason unknown_reason = Reason::kNone;
  // Empty only in the one catch-all row, which sums the smallest waits of many workloads.
  std::optional<Party> waiter;
  std::optional<Party> holder;
  std::optional<Party> suspect;
  std::optional<CpuFacts> cpu;

  // lock() is null in a wait for a cause, and cause() is null in a wait for a lock. Both are null
  // in a folded row, which is several small rows merged into one, if it names no lock or cause.
  [[nodiscard]] const Lock* lock() const;
  [[nodiscard]] const Cause* cause() const;
  [[nodiscard]] bool is_for(CauseKind kind) const {
    return cause() != nullptr && cause()->kind == kind;
  }
  [[nodiscard]] bool is_for_a_lock() const { return std::holds_alternative<Lock>(awaited); }

  // Whether the kernel is the holder. The relation alone does not tell, because it is also `kernel`
  // when a kernel thread waits for a workload.
  [[nodiscard]] bool is_held_by_the_kernel() const;

  bool operator==(const Waiting&) const = default;
};

constexpr bool is_another_workload(Relation relation) {
  return relation == Relation::kPod || relation == Relation::kNeighbour;
}

// The function's name in a stack frame, such as "vfs_write" in "vfs_write+0x2b".
inline std::string_view function_of(std::string_view frame) {
  return frame.substr(0, frame.find("+0x"));
}

}  // namespace lockblame::event
