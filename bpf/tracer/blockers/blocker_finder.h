#pragma once

#include "bpf/symbols/file_locks.h"
#include "bpf/symbols/full_outputs.h"
#include "bpf/tracer/blockers/holder_choice.h"
#include "bpf/tracer/blockers/open_files.h"
#include "bpf/tracer/saved_task.h"

namespace lockblame::bpf {

// What a task waits for, and the other task that can end that wait.
struct Blocker : HolderChoice {
  std::uint64_t object = 0;  // the same for all waits for one lock, pipe or mutex
  Evidence evidence = Evidence::kNone;
  std::string path;
  std::uint64_t progress = 0;      // for a pipe, this changes whenever its reader takes any data
  bool is_known = true;            // false if it is changing hands, or a search has not run yet
  bool inherits_priority = false;  // of a mutex
};

// Reads these facts from the kernel, one method for each kind of wait. It does not judge whether a
// wait is a problem: see task_waits.h. An empty answer means that it is no wait of that kind.
class BlockerFinder {
 public:
  BlockerFinder(const Probes& probes, const Names& names, WorkloadOf workload_of)
      : probes_(probes), names_(names), workload_of_(std::move(workload_of)) {}

  std::optional<Blocker> of_file_lock(const SavedTask& task, Instant now);
  Blocker of_file_lock(const FileLock& request, const lb_actor& waiter, Nanos age, Instant now);
  std::optional<Blocker> of_output(const SavedTask& task, std::string_view function, Instant now);
  // The writer's own process is named only if no other reads from the output.
  Blocker of_output(const FullOutput& output, std::uint32_t writers_pid, Instant now);
  [[nodiscard]] std::optional<Blocker> of_mutex(const SavedTask& task) const;
  [[nodiscard]] std::optional<Blocker> of_exit(const SavedTask& task) const;
  std::optional<Blocker> of_lookup(const SavedTask& task);
  std::optional<Blocker> of_scanner(const SavedTask& task, Instant now);
  Blocker of_fuse_connection(Address connection, Instant now);

  [[nodiscard]] bool are_one_workload(std::uint64_t cgroup, std::uint64_t other) const {
    return workload_of_(cgroup) == workload_of_(other);
  }

 private:
  using FileTest = std::function<bool(const lb_open_file&)>;

  // One task of each process that has such a file open. There is no answer until a search has run.
  std::optional<std::vector<lb_task_facts>> processes_with(std::uint64_t key, Instant now,
                                                           const FileTest& fits = {});
  Blocker served_by(std::uint64_t object, std::uint64_t key, Instant now, const FileTest& fits);
  std::optional<HolderChoice> owner_of(const FileLock& lock, const lb_actor& waiter, Nanos age,
                                       Instant now);
  // This goes by the process that asked for each lock. If that process is gone, its lock is kept.
  void keep_one_lock_of_each_workload(std::vector<FileLock>& locks) const;
  [[nodiscard]] std::uint32_t first_to_look_up(const SavedTask& task) const;

  const Probes& probes_;
  const Names& names_;
  WorkloadOf workload_of_;
  OpenFiles open_files_{probes_};
  Pace lookup_scans_{Nanos{}, 100, std::chrono::seconds(2)};
  std::map<std::uint64_t, std::uint32_t> first_lookups_;  // the thread, by the lookup's object
};

}  // namespace lockblame::bpf
