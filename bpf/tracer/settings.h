#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace lockblame::bpf {

// A cgroup filter given as a path. It also applies to any cgroup that is created at that path
// later, as when a service restarts.
struct CgroupPath {
  std::filesystem::path below_mount;
  bool is_excluded = false;
};

// What the probes watch. The lists are filters, and an empty list filters nothing out.
struct TracerSettings {
  std::vector<std::uint64_t> cgroups;
  std::vector<std::uint64_t> excluded_cgroups;
  std::vector<CgroupPath> paths;
  std::filesystem::path mount;  // where the cgroup tree is mounted
  std::vector<std::uint32_t> pids;
  std::vector<std::uint32_t> tids;
  std::vector<std::uint32_t> cpus;
  // Pairs of a kind of lock and a mode. An empty mode matches every mode.
  std::vector<std::pair<std::string, std::string>> kinds;
  std::chrono::nanoseconds stall{};
  std::chrono::nanoseconds hang{};
  bool locks = true;
  bool sleeps = true;  // trace waits for other things than locks, to say why holders are stuck
  bool count_sleeps = true;  // also report such waits when the task is not a holder
  bool split_thread = false;
  bool split_instance = false;
  bool split_caller = false;
};

// Hands a job to another thread, which was started in advance. The job may hang, so the caller must
// never wait for it to finish.
using RunElsewhere = std::function<void(std::function<void()>)>;

// Gives the top cgroup of the workload that a cgroup belongs to.
using WorkloadOf = std::function<std::uint64_t(std::uint64_t)>;

// A cgroup in a filter must be fewer than this many levels below the root.
inline constexpr std::size_t kFilterDepth = 32;

}  // namespace lockblame::bpf
