#pragma once

#include <map>

#include "output/analysis/judge/observations.h"
#include "output/analysis/judge/subject.h"

namespace lockblame::analysis {

// What the events of one reporting window say of one workload's waiting on one lock or cause.
struct WindowFinding {
  Observations seen;
  Nanos wall_time{};     // the time in which at least one task was waiting
  Nanos longest_wait{};  // the longest of the waits that ended in this window
  std::uint64_t ended_waits = 0;
  // If set, the waiting starts an incident when it takes this share of the window. If not, the
  // usual shares in thresholds.h apply.
  std::optional<double> starting_share;
};

// Collects the Row and Pressure events of one reporting window, which may arrive in any order.
class WindowEvidence {
 public:
  // `waiting` must point to `row`. The pointer is kept, but the row's times and counts are read
  // only during this call, so the caller may overwrite those afterwards.
  void add(const event::Row& row, const std::shared_ptr<const event::Waiting>& waiting);
  void add(const event::Pressure& pressure);

  [[nodiscard]] Nanos length() const { return length_; }

  // Call this once, after all of the window's rows and pressure events have been added.
  std::map<Subject, WindowFinding> take_findings();

 private:
  // One workload's figures from pressure events. Earlier releases wrote such an event for each
  // child cgroup. It is not known how their times overlap, so each figure here is the largest of
  // any cgroup.
  struct WorkloadPressure {
    Nanos on_locks{};
    Nanos blocked{};
    Nanos on_memory{};
    std::optional<event::Party> taker_of_memory;
  };

  // Records that the waiter of `pressure` waited `time` for `kind`. This is for waiting that is
  // known from the kernel's counters, such as PSI, and not from the probes.
  void add_from_pressure(const event::Pressure& pressure, event::CauseKind kind, Nanos time);
  void add_wait_for_a_cpu(const event::Row& row, WindowFinding& finding);
  void add_waits_for_own_threads();
  void choose_between_cpu_rows_and_pressure();
  void lower_the_threshold_of_explained_cpu_waits();
  void add_thrashing();
  void add_memory_pressure();
  void share_out_time_blocked();
  void add_other_waiters();

  Nanos length_{};
  std::map<Subject, WindowFinding> findings_;
  // For each workload and lock or cause, an upper bound on the wall time that each of the
  // workload's cgroups spent waiting. The second part of the key is a hash of the cgroup's path.
  std::map<std::pair<Subject, std::uint64_t>, Nanos> most_by_cgroup_;
  boost::container::flat_map<event::WorkloadKey, WorkloadPressure> pressures_;
  std::map<Subject, WindowFinding> from_pressure_;
  std::map<Subject, Nanos> lost_to_own_threads_;
  std::map<event::WorkloadKey, Nanos> in_file_faults_;
};

}  // namespace lockblame::analysis
