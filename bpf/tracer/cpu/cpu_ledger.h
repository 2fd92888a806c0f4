#pragma once

#include <map>
#include <unordered_map>

#include "bpf/tracer/cpu/snapshot.h"
#include "bpf/tracer/cpu/task_groups.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

// Why a thread has no CPU: the cause, and the workload that has the CPU or the cgroup whose limit
// it is.
struct CpuHoldUp {
  Cause cause;
  std::optional<SampledParty> holder;

  // Makes it the cause of that party, which holds a lock or is next in line for one.
  void give_to(SampledParty& party) const {
    party.cause = cause;
    if (holder && holder->evidence == Evidence::kLimit) party.limit_cgroup = holder->cgroup;
  }
};

// Adds snapshots up to the time that each workload waited for a CPU, by who had that CPU.
class CpuLedger {
 public:
  struct Sources {
    WorkloadOf workload_of;
    ReadTaskGroup task_group;
    std::function<std::optional<event::Process>(const lb_runnable&)> process_of;
    // A workload's child cgroups share its rows, unless a filter may have chosen only some of them.
    bool keeps_cgroups_apart = false;
    bool splits_threads = false;
  };

  // What a snapshot has shown, in rising order of how closely it must be followed.
  enum class Seen { kNoWaiting, kWaitingForOwnThreads, kWaitingForOthers };

  explicit CpuLedger(Sources sources) : sources_(std::move(sources)) {}

  // The snapshot stands for this much time.
  Seen add(const CpuSnapshot& snapshot, Nanos time);

  // Ends a window of this length, and gives its waits.
  Samples take(Nanos length);

  // Empty unless that thread is throttled, or has been kept off its CPU by one other workload.
  [[nodiscard]] std::optional<CpuHoldUp> why_without_a_cpu(std::uint32_t tid) const;

 private:
  static constexpr std::uint64_t kKernel = 0;  // stands for a workload
  enum class Why { kBehindATask, kThrottled, kStolen };

  struct Key {
    std::uint64_t waiter = 0;
    std::uint32_t thread = 0;
    Why why = Why::kBehindATask;
    std::uint64_t other = 0;  // the workload that ran, or the task group with the limit

    auto operator<=>(const Key&) const = default;
  };

  // How much of this window has passed, and the CPU time that the two sides have had in it.
  struct Progress {
    Nanos elapsed{};
    Nanos of_waiter{};
    Nanos of_holder{};
  };

  struct Entry {
    Sample sample;
    Address waiters_group = 0;
    Address holders_group = 0;
    double idle_cpu_seconds = 0;
    // The two sides' use of CPUs is compared from the first wait to the last. Over the whole
    // window, a workload that started late would seem to get less than an equal that was there all
    // along.
    Progress at_first_wait;
    Progress at_last_wait;
  };

  // A thread that has been waiting in every snapshot of late.
  struct Streak {
    unsigned snapshots = 0;
    lb_runnable waiter{};
    std::map<std::uint64_t, std::pair<unsigned, lb_runnable>> runners;  // by workload
  };

  struct Use {
    Nanos in_this_window{};
    Nanos in_last_window{};
  };

  // What is the same for all the waits of one snapshot.
  struct Moment {
    std::unordered_map<std::uint64_t, unsigned> runnable_threads;  // by workload
    std::size_t cpus = 0;
    unsigned idle_cpus = 0;
  };

  [[nodiscard]] std::uint64_t workload_of(const lb_runnable& task) const;
  [[nodiscard]] SampledParty party_of(const lb_runnable& task, std::uint64_t cgroup) const;
  [[nodiscard]] SampledParty runner_of(const lb_runnable& task) const;
  [[nodiscard]] CpuHoldUp limit_of(Address group) const;
  [[nodiscard]] Use use_of(std::uint64_t workload) const;
  Moment note_use(const CpuSnapshot& snapshot, Nanos time);
  void charge(const lb_runnable& waiter, Why why, const lb_runnable* runner, Nanos time,
              const Moment& moment);
  void extend_streaks(const CpuSnapshot& snapshot);
  void add_facts(const Key& key, Entry& entry) const;

  Sources sources_;
  Nanos elapsed_{};  // in this window
  std::map<Key, Entry> entries_;
  std::unordered_map<std::uint64_t, Use> uses_;        // by workload
  std::unordered_map<std::uint32_t, Streak> streaks_;  // by thread
};

}  // namespace lockblame::bpf
