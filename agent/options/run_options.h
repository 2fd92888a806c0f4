#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "output/sink/spec.h"

namespace lockblame::agent {

// The values of one filter. To pass, something must match any value in `include`, if there are any,
// and no value in `exclude`.
template <class Value>
struct Choice {
  std::vector<Value> include;
  std::vector<Value> exclude;
};

// A kind of lock and a mode, such as "rwsem" and "write". An empty mode matches any mode.
struct LockKind {
  std::string kind;
  std::string mode;

  bool operator==(const LockKind&) const = default;
};

enum class Waits { kLocks, kOther, kAll };

struct Filters {
  Choice<std::string> cgroups;
  Choice<std::uint64_t> cgroup_ids;
  Choice<std::string> containers;
  Choice<std::string> pods;
  Choice<std::string> pod_uids;
  Choice<std::string> namespaces;
  Choice<std::string> units;
  Choice<std::string> owners;
  std::vector<LockKind> kinds;
  std::vector<std::string> locks;
  std::vector<std::uint32_t> pids;
  std::vector<std::uint32_t> tids;
  std::vector<std::uint32_t> cpus;
  Waits waits = Waits::kAll;

  [[nodiscard]] bool wants_locks() const { return waits != Waits::kOther; }
  [[nodiscard]] bool wants_other_waits() const {
    return waits != Waits::kLocks && kinds.empty() && locks.empty();
  }
};

struct Split {
  bool thread = false;
  bool instance = false;
  bool caller = false;
};

struct Hide {
  bool instance = false;
  bool stack = false;
  bool process = false;
  bool holder = false;
};

// The options that decide which events a trace produces, wherever the events are sent.
struct TraceOptions {
  std::chrono::nanoseconds interval = std::chrono::seconds(10);
  std::chrono::nanoseconds stall = std::chrono::milliseconds(100);  // 0 turns stall events off
  std::chrono::nanoseconds hang = std::chrono::seconds(1);
  std::chrono::nanoseconds min_wait = std::chrono::milliseconds(10);
  std::size_t max_rows = 50;
  std::size_t max_stack = 16;
  Split split;
  Filters filters;
  std::filesystem::path host_root = "/";
  std::map<std::string, std::filesystem::path> runtime_roots;
  std::string host_name;  // if empty, this host's own name is used
  std::vector<std::string> labels;
  Hide hide;
  bool show_addresses = false;
  bool user_stacks = false;
  bool show_command_lines = false;
  // Set by `lockblame run`. A cgroup that a filter names by path then need not exist yet, and the
  // process calls mlockall().
  bool is_unattended = false;
};

struct ListenAddress {
  std::string address;  // an IP address, never a host name
  std::uint16_t port = 0;

  bool operator==(const ListenAddress&) const = default;
};

struct RunOptions {
  TraceOptions trace;
  std::optional<std::chrono::nanoseconds> duration;
  std::vector<sink::Spec> outputs;  // empty is stdout
  std::optional<ListenAddress> metrics;
  std::size_t metrics_max_series = 2000;
  bool check_config = false;
};

}  // namespace lockblame::agent
