#pragma once

#include <map>

#include "bpf/tracer/names.h"
#include "bpf/tracer/pace.h"

namespace lockblame::bpf {

// Finds who holds an rwsem for reading, from the stacks of tasks that are not running. A stack
// proves only that the task held the lock at that moment, so each reader is checked again whenever
// the agent inspects the lock.
class Readers {
 public:
  Readers(const Probes& probes, const Names& names);

  // Forgets each lock for which, since the last call, search() was not called and recheck() found
  // no reader.
  void start_round();

  // Checks whether the readers that were found earlier still hold the lock, and drops those that do
  // not.
  void recheck(Address lock);
  // Looks for more readers of the lock. It first checks `last_reader`, the thread that the rwsem's
  // owner field names, or 0. If that thread's stack does not show it holding the lock, and a scan
  // is due, it scans all tasks. Returns true if it found a new reader.
  bool search(Address lock, std::uint32_t last_reader);

  [[nodiscard]] const lb_readers& of(Address lock) const;

 private:
  struct ReadersOfLock {
    lb_readers proved{};
    Instant next_scan;
    Nanos scan_gap = std::chrono::milliseconds(100);
    bool looked_at = false;
  };

  bool try_task(Address lock, std::uint32_t tid, lb_readers& proved) const;
  bool scan(Address lock, ReadersOfLock& entry);

  const Probes& probes_;
  const Names& names_;
  bool faults_lock_all_memory_;
  std::map<Address, ReadersOfLock> locks_;
  Pace scans_{Nanos{}, 50};
};

}  // namespace lockblame::bpf
