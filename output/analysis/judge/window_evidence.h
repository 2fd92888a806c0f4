#pragma once

#include <map>

#include "output/analysis/judge/observations.h"
#include "output/analysis/judge/subject.h"

namespace lockblame::analysis {

// What one window says of one subject.
struct WindowFinding {
  Observations seen;
  Nanos wall_time{};     // the time in which at least one task was waiting
  Nanos longest_wait{};  // the longest of the waits that ended in this window
  std::uint64_t ended_waits = 0;
  // The share of the window that starts an incident. It is set only to override the usual
  // threshold.
  std::optional<double> starting_share;
};

// Collects the rows and the pressure of one window, in any order.
class WindowEvidence {
 public:
  // `waiting` must point to the same row. The pointer is kept, but the row's figures are read only
  // during this call.
  void add(const event::Row& row, const std::shared_ptr<const event::Waiting>& waiting);
  void add(const event::Pressure& pressure);

  [[nodiscard]] Nanos length() const { return length_; }

  // Call this once, after all of the window's rows and pressure events have been added.
  std::map<Subject, WindowFinding> take_findings();

 private:
  // Earlier releases wrote pressure for each child cgroup. How those overlap is not known, so a
  // workload's figure is that of the cgroup which was worst off.
  struct WorkloadPressure {
    Nanos on_locks{};
    Nanos blocked{};
    Nanos on_memory{};
    std::optional<event::Party> taker_of_memory;
  };

  // Records `time` of waiting for `kind` that is known from the kernel's counters and not from
  // rows.
  void add_from_pressure(const event::Pressure& pressure, event::CauseKind kind, Nanos time);
  void add_wait_for_a_cpu(const event::Row& row, WindowFinding& finding);
  void add_waits_for_own_threads();
  void choose_between_cpu_rows_and_pressure();
  void lower_the_threshold_of_explained_cpu_waits();
  void add_thrashing();
  void add_memory_pressure();
  void add_other_waiters();

  Nanos length_{};
  std::map<Subject, WindowFinding> findings_;
  // An upper bound on each subject's wall time, for each of its cgroups by the hash of the path.
  std::map<std::pair<Subject, std::uint64_t>, Nanos> most_by_cgroup_;
  boost::container::flat_map<event::WorkloadKey, WorkloadPressure> pressures_;
  std::map<Subject, WindowFinding> from_pressure_;
  std::map<Subject, Nanos> lost_to_own_threads_;
  std::map<event::WorkloadKey, Nanos> in_file_faults_;
};

}  // namespace lockblame::analysis
