#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "cgroup/identity.h"
#include "cgroup/selector.h"

namespace lockblame::cgroup {

class Surveyor;

// Names the calling thread and blocks all signals on it, so that they go to other threads. A thread
// that is stuck reading a file would never handle a signal that was delivered to it.
void prepare_thread_that_may_hang(const char* name);

// Tells which workload is behind each of the host's cgroups. It reads files on a thread of its own,
// since a stuck lock or disk, which the agent must go on reporting, can make those reads hang. Only
// wait_until_settled() waits for that thread's work.
class Directory {
 public:
  struct NamingOptions {
    std::filesystem::path host_root = "/";
    std::map<std::string, std::filesystem::path> runtime_roots;
    std::vector<std::string> labels;
    // How long a removed cgroup keeps its name. It must be longer than the reporting window
    // (--interval), because the events sent at a window's end can name a cgroup that was removed
    // during it.
    std::chrono::nanoseconds keep_dead = std::chrono::minutes(5);
    // The mount of the cgroup tree to follow. If it is empty, find_mount(host_root) is used.
    std::filesystem::path mount;
  };

  // Counts of living workloads. A workload that has several cgroups is counted once.
  struct Census {
    std::uint64_t known = 0;
    std::uint64_t matched = 0;
    std::uint64_t unnamed = 0;
    // The user's selectors and labels, such as "--container web", that fit no living or recently
    // removed workload.
    std::vector<std::string> unmatched;
    std::string blind_spot;  // why some workloads cannot be named, or empty: see mount.h
    // Every command-line option that would match some workload, such as "--container web". It is
    // filled in only if `unmatched` is not empty, so that a close match can be suggested.
    std::set<std::string> selectors;
  };

  // Starts the first scan. Throws std::invalid_argument for a bad host root or runtime.
  explicit Directory(const NamingOptions& options);
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory();

  // Call these when the probes report that a cgroup was created or removed. A repeated report does
  // no harm. `path` is from the root of the host's tree.
  void created(Id id, std::string_view path);
  void removed(Id id);
  // Asks for a new scan of the whole tree. Call it when some calls of created() or removed() were
  // missed.
  void rescan();

  // Gives the workload behind a cgroup. The result is never null, even for an unknown id. Do not
  // cache it, because names can arrive late and can change.
  std::shared_ptr<const Identity> find(Id id);

  // Whether a cgroup with this id is alive. Before wait_until_settled() has succeeded, the cgroup
  // may just not have been found yet.
  bool contains(Id id) const;

  // Every cgroup that is alive, as far as it is known now.
  std::vector<std::shared_ptr<const Identity>> living() const;

  Census census(const Selector& selector) const;

  // Waits until the background thread has tried at least once to name every cgroup that is known or
  // was passed to find(). It returns false on a timeout.
  bool wait_until_settled(std::chrono::nanoseconds timeout);

 private:
  std::vector<std::string> labels_;
  std::shared_ptr<Surveyor> surveyor_;
  std::thread thread_;
};

}  // namespace lockblame::cgroup
