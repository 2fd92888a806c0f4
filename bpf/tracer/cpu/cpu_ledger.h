#pragma once

#include <map>
#include <unordered_map>

#include "bpf/tracer/cpu/snapshot.h"
#include "bpf/tracer/cpu/task_groups.h"
#include "bpf/tracer/settings.h"

namespace lockblame::bpf {

// Why a runnable thread is not running. `holder` is the workload that is using the CPU, or the
// cgroup whose CPU limit has throttled the thread.
struct CpuHoldUp {
  Cause cause;
  std::optional<SampledParty> holder;

  // Records on `party` that it is delayed by this lack of a CPU. `party` is a lock's holder, or the
  // waiter that is next in line for the lock.
  void give_to(SampledParty& party) const {
    party.cause = cause;
    if (holder && holder->evidence == Evidence::kLimit) party.limit_cgroup = holder->cgroup;
  }
};

// Adds up snapshots of the run queues, to estimate how long each workload waited for a CPU and who
// was using that CPU meanwhile.
class CpuLedger {
 public:
  struct Lookups {
    WorkloadOf workload_of;
    ReadTaskGroup task_group;
    std::function<std::optional<event::Process>(const lb_runnable&)> process_of;
    // Waits in a workload's child cgroups are normally added up under the workload. If this is set,
    // each cgroup's waits are kept apart, because a filter may select only some of the children.
    bool keeps_cgroups_apart = false;
    bool splits_threads = false;
  };

  // What kind of waiting a snapshot showed, from the least serious to the most. CpuSampler uses it
  // to decide how soon to take the next snapshot.
  enum class WaitingSeen { kNoWaiting, kWaitingForOwnThreads, kWaitingForOthers };

  explicit CpuLedger(Lookups lookups) : lookups_(std::move(lookups)) {}

  // Counts `time` of waiting for each thread that the snapshot shows waiting, as if nothing had
  // changed for that long.
  WaitingSeen add(const CpuSnapshot& snapshot, Nanos time);

  // Returns the waits added up since the last call, and starts afresh. `length` is the time since
  // that call, which is one reporting window.
  Samples take(Nanos length);

  // Says why a runnable thread is not running. Returns nothing unless the thread is throttled, or
  // has been kept off its CPU by one other workload.
  [[nodiscard]] std::optional<CpuHoldUp> why_without_a_cpu(std::uint32_t tid) const;

 private:
  static constexpr std::uint64_t kKernel = 0;  // the workload id used for kernel threads
  enum class Why { kBehindATask, kThrottled, kStolen };

  struct CpuWaitKey {
    std::uint64_t waiter = 0;
    std::uint32_t thread = 0;
    Why why = Why::kBehindATask;
    std::uint64_t other = 0;  // the workload that had the CPU, or the throttled task group

    auto operator<=>(const CpuWaitKey&) const = default;
  };

  // How much of the current reporting window has passed, and how much CPU time the waiting workload
  // and the workload that kept it waiting (the holder) have each had in it.
  struct WindowProgress {
    Nanos elapsed{};
    Nanos of_waiter{};
    Nanos of_holder{};
  };

  struct CpuWait {
    Sample sample;
    Address waiters_group = 0;
    Address holders_group = 0;
    double idle_cpu_seconds = 0;
    // The CPU use of the waiter and the holder is compared only between the first and the last
    // snapshot that showed this wait. If it were compared over the whole window, a workload that
    // started late would seem to get less CPU than an equally busy one that ran throughout.
    WindowProgress at_first_wait;
    WindowProgress at_last_wait;
  };

  // An unbroken run of snapshots, up to the latest, in which one thread was waiting.
  struct Streak {
    unsigned snapshots = 0;
    lb_runnable waiter{};
    std::map<std::uint64_t, std::pair<unsigned, lb_runnable>> runners;  // by workload
  };

  struct Use {
    Nanos in_this_window{};
    Nanos in_last_window{};
  };

  // Facts about the whole host in one snapshot, which all of that snapshot's waits share.
  struct HostLoad {
    std::unordered_map<std::uint64_t, unsigned> runnable_threads;  // by workload
    std::size_t cpus = 0;
    unsigned idle_cpus = 0;
  };

  [[nodiscard]] std::uint64_t workload_of(const lb_runnable& task) const;
  [[nodiscard]] SampledParty party_of(const lb_runnable& task, std::uint64_t cgroup) const;
  [[nodiscard]] SampledParty runner_of(const lb_runnable& task) const;
  [[nodiscard]] CpuHoldUp limit_of(Address group) const;
  [[nodiscard]] Use use_of(std::uint64_t workload) const;
  HostLoad note_use(const CpuSnapshot& snapshot, Nanos time);
  void charge(const lb_runnable& waiter, Why why, const lb_runnable* runner, Nanos time,
              const HostLoad& load);
  void extend_streaks(const CpuSnapshot& snapshot);
  void add_facts(const CpuWaitKey& key, CpuWait& entry) const;

  Lookups lookups_;
  Nanos elapsed_{};  // how much of the current reporting window the snapshots cover
  std::map<CpuWaitKey, CpuWait> entries_;
  std::unordered_map<std::uint64_t, Use> uses_;        // by workload
  std::unordered_map<std::uint32_t, Streak> streaks_;  // by thread
};

}  // namespace lockblame::bpf
