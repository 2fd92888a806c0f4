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

// Names the calling thread, and keeps signals from it: stuck in a file, it would never handle one.
void prepare_thread_that_may_hang(const char* name);

// The workload behind each of the host's cgroups. All files are read on a thread of its own, since
// they hang in the very incidents that are being reported: only wait_until_settled() waits for it.
class Directory {
 public:
  struct Options {
    std::filesystem::path host_root = "/";
    std::map<std::string, std::filesystem::path> runtime_roots;
    std::vector<std::string> labels;
    // How long a removed cgroup keeps its name. It must outlast a window.
    std::chrono::nanoseconds keep_dead = std::chrono::minutes(5);
    // The tree to follow. Empty is find_mount(host_root).
    std::filesystem::path mount;
  };

  // Counts are of living workloads, however many cgroups each has.
  struct Census {
    std::uint64_t known = 0;
    std::uint64_t matched = 0;
    std::uint64_t unnamed = 0;
    std::vector<std::string>
        unmatched;           // selectors and labels that fit no workload, living or lately dead
    std::string blind_spot;  // as mount.h gives it
    std::set<std::string> selectors;  // those that would fit, if any is unmatched
  };

  // Starts the first scan. Throws std::invalid_argument for a bad host root or runtime.
  explicit Directory(const Options& options);
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory();

  // What the kernel reports, repeats allowed. `path` is from the root of the host's tree.
  void created(Id id, std::string_view path);
  void removed(Id id);
  // Some reports were lost.
  void rescan();

  // Never null. Ask again for each event: names arrive late, and change.
  std::shared_ptr<const Identity> find(Id id);

  // Whether such a cgroup is alive. Meaningful once settled.
  bool contains(Id id) const;

  // Every cgroup that is alive, as far as it is known now.
  std::vector<std::shared_ptr<const Identity>> living() const;

  Census census(const Selector& selector) const;

  // Waits until every cgroup that is known or was asked for has had one try at its names.
  bool wait_until_settled(std::chrono::nanoseconds timeout);

 private:
  std::vector<std::string> labels_;
  std::shared_ptr<Surveyor> surveyor_;
  std::thread thread_;
};

}  // namespace lockblame::cgroup
