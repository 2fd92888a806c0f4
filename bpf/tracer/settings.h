#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace lockblame::bpf {

// A filter by path, which goes on to each new cgroup there.
struct CgroupPath {
  std::filesystem::path below_mount;
  bool is_excluded = false;
};

// What the probes watch. An empty list chooses everything.
struct TracerSettings {
  std::vector<std::uint64_t> cgroups;
  std::vector<std::uint64_t> excluded_cgroups;
  std::vector<CgroupPath> paths;
  std::filesystem::path mount;  // of the cgroup tree
  std::vector<std::uint32_t> pids;
  std::vector<std::uint32_t> tids;
  std::vector<std::uint32_t> cpus;
  std::vector<std::pair<std::string, std::string>> kinds;  // with a mode, or an empty one for any
  std::chrono::nanoseconds stall{};
  std::chrono::nanoseconds hang{};
  bool locks = true;
  bool sleeps = true;        // follow sleeps outside the locks, for what they explain
  bool count_sleeps = true;  // and give them rows
  bool split_thread = false;
  bool split_instance = false;
  bool split_caller = false;
};

// Has another thread, which exists already, run a job that may hang. Nothing may wait for it.
using RunElsewhere = std::function<void(std::function<void()>)>;

// Gives the top cgroup of the workload that a cgroup belongs to.
using WorkloadOf = std::function<std::uint64_t(std::uint64_t)>;

// A cgroup in a filter must be fewer than this many levels below the root.
inline constexpr std::size_t kFilterDepth = 32;

}  // namespace lockblame::bpf
