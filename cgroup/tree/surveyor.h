#pragma once

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <string>

#include "cgroup/sources.h"
#include "cgroup/tree/table.h"

namespace lockblame::cgroup {

// Keeps a Table up to date with the cgroup tree and the runtimes' files. It never holds its mutex
// while it reads a file, so a read that hangs blocks no other thread.
class Surveyor {
 public:
  using Clock = Table::Clock;

  Surveyor(Sources sources, std::filesystem::path mount, const Table::Limits& limits);

  // The body of the background thread. It scans the tree and reads names until stop() is called,
  // and sleeps while there is nothing to do.
  void run();
  // Tells run() to end, and returns whether it did so within the timeout.
  bool stop(Clock::duration timeout);

  void created(Id id, std::string_view path);
  void rescan();
  bool wait_until_settled(Clock::duration timeout);
  std::string blind_spot();

  // Calls `use(table, now)` with the mutex held. Afterwards it wakes the thread that is in run(),
  // if the call has left work for that thread.
  template <class Use>
  auto with_table(Use use) {
    const Visit visit(*this);
    return use(table_, Clock::now());
  }

 private:
  struct Visit {
    explicit Visit(Surveyor& visited) : surveyor(visited), lock(visited.mutex_) {}
    ~Visit() { surveyor.wake_if_needed(); }
    Surveyor& surveyor;
    std::lock_guard<std::mutex> lock;
  };

  enum class Work { kNone, kScan, kName };

  Work wait_for_work();
  void wake_if_needed();
  Table::Instant next_scan() const;
  Table::Instant next_work() const;
  void add(Id id, std::string_view path, bool relocate);
  void scan_tree();
  void name_due();

  const Sources sources_;
  const std::filesystem::path mount_;
  std::atomic<bool> in_branch_ = false;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable rest_;
  Table table_;
  std::string blind_spot_;
  bool scan_wanted_ = true;
  Table::Instant earliest_scan_;
  Table::Instant strangers_since_ = Table::Instant::max();
  Table::Instant asleep_until_ =
      Table::Instant::min();  // when run() will wake; min() while it is awake
  int waiting_to_settle_ = 0;
  bool stopped_ = false;
};

}  // namespace lockblame::cgroup
