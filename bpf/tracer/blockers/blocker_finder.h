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
  std::uint64_t progress = 0;  // for a pipe, this changes whenever its reader takes any data
  // False if the holder cannot be identified yet, for example because the lock is changing hands or
  // the search of open files has not run.
  bool is_known = true;
  bool inherits_priority = false;  // whether a mutex uses priority inheritance
};

// Finds a wait's Blocker by reading kernel memory, with one method for each kind of wait. A method
// that returns an optional returns nothing if it cannot recognise a wait of that kind. Whether a
// wait is a problem is decided elsewhere: see task_waits.h.
class BlockerFinder {
 public:
  BlockerFinder(const Probes& probes, const Names& names, WorkloadOf workload_of)
      : probes_(probes), names_(names), workload_of_(std::move(workload_of)) {}

  std::optional<Blocker> of_file_lock(const SavedTask& task, Instant now);
  Blocker of_file_lock(const FileLock& request, const lb_actor& waiter, Nanos age, Instant now);
  std::optional<Blocker> of_output(const SavedTask& task, std::string_view function, Instant now);
  // Finds the reader of a full pipe or socket. The writer's own process is named only if no other
  // process has the reading end open.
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

  // Finds the open files that have this key (see lb_file_key) and pass `fits`, and returns one task
  // of each process that has such a file open. Returns nothing if the search for this key has not
  // been able to run yet.
  std::optional<std::vector<lb_task_facts>> processes_with(std::uint64_t key, Instant now,
                                                           const FileTest& fits = {});
  Blocker served_by(std::uint64_t object, std::uint64_t key, Instant now, const FileTest& fits);
  std::optional<HolderChoice> owner_of(const FileLock& lock, const lb_actor& waiter, Nanos age,
                                       Instant now);
  // Removes all but one lock of each workload from the list. A lock's workload is taken to be that
  // of the process that took the lock. If that process is gone, the workload is unknown, and the
  // lock stays in the list.
  void keep_one_lock_of_each_workload(std::vector<FileLock>& locks) const;
  [[nodiscard]] std::uint32_t first_to_look_up(const SavedTask& task) const;

  const Probes& probes_;
  const Names& names_;
  WorkloadOf workload_of_;
  OpenFiles open_files_{probes_};
  Pace lookup_scans_{Nanos{}, 100, std::chrono::seconds(2)};
  // When several threads look up the same file name, one asks the file system and the others wait
  // for it. This maps each such lookup (its Blocker::object) to the id of the thread that asks.
  std::map<std::uint64_t, std::uint32_t> first_lookups_;
};

}  // namespace lockblame::bpf
