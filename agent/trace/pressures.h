#pragma once

#include <map>
#include <set>
#include <vector>

#include "agent/pipeline/presenter.h"
#include "agent/pipeline/wall_time.h"
#include "agent/trace/memory_growth.h"
#include "agent/trace/watch_list.h"
#include "agent/trace/worker_thread.h"
#include "cgroup/directory.h"
#include "cgroup/pressure_files.h"

namespace lockblame::agent {

// Makes each window's pressure events, which say for how much wall time each workload was held up.
// The figures come from the probes, and from the kernel's pressure (PSI) files of each cgroup.
class Pressures {
 public:
  struct PressureOptions {
    std::filesystem::path mount;
    std::size_t spare_descriptors = 0;
    // False if a filter selects only some tasks, CPUs or kinds of wait. Pressure files are then
    // read only for the workloads that were seen to wait.
    bool watches_all = true;
    // Returns whether a cgroup passes the probes' cgroup filters.
    std::function<bool(const cgroup::Identity&)> is_traced;
  };

  struct Measured {
    event::Pressure pressure;
    bool is_worth_an_event = false;
  };

  Pressures(PressureOptions options, cgroup::Directory& directory, const Presenter& presenter,
            bpf::Inspector& inspector);

  // Call this after each poll of the probes.
  void add(const WallTime::Poll& look, bool cgroups_changed);
  void close_window(event::Nanos length);

  // Whether take() can be called without missing anything. That is so once the worker thread has
  // read the kernel's pressure files for the window that just closed, or if there are none to read.
  // Waits up to `patience` for that.
  [[nodiscard]] bool is_complete(event::Nanos patience = {}) const;
  // Calls `receiver` with each workload's pressure in the window that close_window() ended, worst
  // first. Each result takes over a kilobyte, so they are passed one by one instead of in a list.
  void take(const std::function<void(Measured&&)>& receiver);

  // Describes what cannot be measured, as when the kernel has no PSI or there are too many
  // workloads. Empty if nothing is missing.
  [[nodiscard]] std::string blind_spot() const;

 private:
  using Files = std::map<cgroup::Id, cgroup::PressureFiles>;
  struct Readings {
    std::map<cgroup::Id, cgroup::PressureFiles::Reading> of_workloads;
    HostMemory host_memory;
  };

  [[nodiscard]] cgroup::Id workload_of(cgroup::Id id) const;
  [[nodiscard]] bool may_hang_in_cgroupfs(std::span<const bpf::Pending> pending) const;
  void renew_watch_list();
  std::optional<MemoryGrowth::Taker> find_taker_of_memory(const Readings& readings);

  PressureOptions options_;
  std::size_t most_watched_;
  bool has_kernel_pressure_;
  cgroup::Directory& directory_;
  const Presenter& presenter_;
  bpf::Inspector& inspector_;
  WallTime wall_time_{[this](cgroup::Id id) { return workload_of(id); }};
  WatchList watched_;
  MemoryGrowth memory_growth_;
  // How many more times `watched_`, the list of workloads whose pressure files are read, must be
  // rebuilt. A change of cgroups asks for two rebuilds, because a new cgroup's name can arrive a
  // moment after the cgroup.
  int renewals_due_ = 2;
  bpf::Instant next_renewal_;
  std::set<cgroup::Id> recent_waiters_;
  // The open pressure files. Only jobs on the worker thread may use them.
  std::shared_ptr<Files> files_ = std::make_shared<Files>();
  WorkerThread worker_{"lockblame-psi"};
  event::Nanos length_{};
  std::map<cgroup::Id, WallTime::Waited> waited_;
  std::future<Readings> readings_;
};

}  // namespace lockblame::agent
