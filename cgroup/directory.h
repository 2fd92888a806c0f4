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

// Names the calling thread and blocks all signals on it. A thread that is stuck reading a file
// would never handle a signal that was delivered to it.
void prepare_thread_that_may_hang(const char* name);

// Tells which workload is behind each of the host's cgroups. It reads files on a thread of its own,
// since those reads hang in the very incidents that are being reported. Only wait_until_settled()
// waits for that thread's work.
class Directory {
 public:
  struct NamingOptions {
    std::filesystem::path host_root = "/";
    std::map<std::string, std::filesystem::path> runtime_roots;
    std::vector<std::string> labels;
    // How long a removed cgroup keeps its name. It must be longer than a window, because a window's
    // events can be about a cgroup that was removed during it.
    std::chrono::nanoseconds keep_dead = std::chrono::minutes(5);
    // The mount of the cgroup tree to follow. If it is empty, find_mount(host_root) is used.
    std::filesystem::path mount;
  };

  // Counts of living workloads. A workload that has several cgroups is counted once.
  struct Census {
    std::uint64_t known = 0;
    std::uint64_t matched = 0;
    std::uint64_t unnamed = 0;
    std::vector<std::string>
        unmatched;           // selectors and labels that fit no workload, living or lately dead
    std::string blind_spot;  // from blind_spot() in mount.h
    // Every option that would choose some workload, such as "--container web". It is filled in only
    // if `unmatched` is not empty.
    std::set<std::string> selectors;
  };

  // Starts the first scan. Throws std::invalid_argument for a bad host root or runtime.
  explicit Directory(const NamingOptions& options);
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory();

  // Pass on the kernel's reports that a cgroup was created or removed. A repeated report does no
  // harm. `path` is from the root of the host's tree.
  void created(Id id, std::string_view path);
  void removed(Id id);
  // Asks for a new scan of the whole tree. Call it when some of the kernel's reports were lost.
  void rescan();

  // The result is never null, even for an unknown id. Call it again for each event, because names
  // can arrive late and can change.
  std::shared_ptr<const Identity> find(Id id);

  // Whether a cgroup with this id is alive. Before wait_until_settled() has succeeded, the cgroup
  // may just not have been found yet.
  bool contains(Id id) const;

  // Every cgroup that is alive, as far as it is known now.
  std::vector<std::shared_ptr<const Identity>> living() const;

  Census census(const Selector& selector) const;

  // Waits until the thread has tried once to name every cgroup that is known or was asked for. It
  // returns false on a timeout.
  bool wait_until_settled(std::chrono::nanoseconds timeout);

 private:
  std::vector<std::string> labels_;
  std::shared_ptr<Surveyor> surveyor_;
  std::thread thread_;
};

}  // namespace lockblame::cgroup
