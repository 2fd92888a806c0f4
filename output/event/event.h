// The events that lockblame writes, as docs/events.md describes them.
// An empty string or list, like an empty optional, is an unknown value and is left out of the JSON.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "output/event/workload.h"

namespace lockblame::event {

using Nanos = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr int kSchema = 1;

inline constexpr const char* kKernelRole = "kernel";

struct Process {
  std::uint32_t pid = 0;
  std::string name;
  std::uint32_t thread_id = 0;
  std::string thread_name;
  std::string command_line;

  bool operator==(const Process&) const = default;
};

struct Lock {
  std::string name;
  std::string name_source;
  std::string kind;
  std::string mode;
  std::string slab;
  std::string instance;
  std::string address;
  std::string path;

  bool operator==(const Lock&) const = default;
};

struct Cause {
  std::string kind;
  std::string function;
  std::string device;
  std::string filesystem;

  bool operator==(const Cause&) const = default;
};

// A waiter, holder, suspect or root cause: a workload and what it was doing.
struct Party {
  Workload workload;
  std::optional<Process> process;
  std::string context;
  std::string evidence;
  std::string state;
  std::string syscall;
  std::string caller;
  std::vector<std::string> stack;
  std::optional<Lock> lock;  // what a root cause holds
  std::string basis;         // of a suspect
  std::optional<Cause> cause;
  double share = 0;  // a suspect's, of the writes
  std::vector<std::string> user_stack;

  bool operator==(const Party&) const = default;
};

// Whether it waits, in turn, for something that is not of its own making. It is then no culprit.
bool is_stuck_too(const Party& party);

// The relation is also `kernel` where a kernel thread waits for a workload.
bool is_held_by_the_kernel(std::string_view relation, const Party& waiter,
                           const std::optional<Party>& holder);

// Throws std::invalid_argument if the sum would pass 2^63, which many readers cannot hold.
void add_count(std::uint64_t& sum, std::uint64_t more);

struct Wait {
  std::uint64_t count = 0;
  Nanos total{};
  Nanos min{};  // min and max are unknown while count is 0
  Nanos max{};
  std::array<std::uint64_t, 5> over{};  // 10 us, 100 us, 1 ms, 10 ms, 100 ms

  Wait& operator+=(const Wait& other);
  bool operator==(const Wait&) const = default;
};

// Wall time, however many tasks waited.
struct Hold {
  std::uint64_t count = 0;
  Nanos total{};
  Nanos max{};

  Hold& operator+=(const Hold& other);
  bool operator==(const Hold&) const = default;
};

// A `contention` or a `blocking` event.
struct Contention {
  Nanos interval{};
  std::string relation;
  bool folded = false;
  std::optional<Lock> lock;
  Wait wait;
  std::optional<Party> waiter;
  std::optional<Party> holder;
  Hold hold;
  std::string unknown_reason;
  std::optional<Party> suspect;
  bool blocking = false;  // it has a cause in place of a lock
  std::optional<Cause> cause;

  bool operator==(const Contention&) const = default;
};

// A `stall` or a `hang` event.
struct Stall {
  std::string id;
  bool ongoing = false;
  Nanos duration{};
  std::uint32_t waiters = 0;
  bool deadlock = false;
  std::string relation;
  Lock lock;
  Party waiter;
  std::optional<Party> holder;
  std::optional<Party> suspect;
  std::optional<Party> root_cause;
  std::string unknown_reason;
  bool hang = false;  // its lock is then empty, unless it is an inherited wait for one
  bool inherited = false;
  std::optional<Cause> cause;

  [[nodiscard]] bool is_on_a_lock() const { return !hang || lock != Lock{}; }
  // Its parties and what they wait for, with no time.
  [[nodiscard]] Contention as_row() const;
  // The root cause, or else the holder if that is not stuck too. Null if there is neither.
  [[nodiscard]] const Party* culprit() const;

  bool operator==(const Stall&) const = default;
};

// Wall time in which at least one task of a cgroup was held up. The figures overlap.
struct Pressure {
  Nanos interval{};
  Party waiter;
  Nanos lock{};
  Nanos blocking{};
  std::optional<Nanos> cpu;  // these four are the kernel's own
  std::optional<Nanos> io;
  std::optional<Nanos> memory;
  std::optional<Nanos> throttled;

  bool operator==(const Pressure&) const = default;
};

struct Losses {
  std::uint64_t waits = 0;
  std::uint64_t rows = 0;
  std::uint64_t stacks = 0;
  std::uint64_t stalls = 0;
  std::uint64_t events = 0;
  std::uint64_t histories = 0;

  bool operator==(const Losses&) const = default;
};

struct ProbeCost {
  Nanos cpu{};
  std::uint64_t runs = 0;

  bool operator==(const ProbeCost&) const = default;
};

struct Status {
  std::string phase;
  std::string version;
  std::vector<std::string> features;  // these three lists are written even when empty
  std::vector<std::string> missing;
  std::vector<std::string> blind_spots;
  std::vector<std::string> unmatched;  // selectors that match no workload
  Nanos cpu{};
  std::uint64_t memory_bytes = 0;
  std::uint64_t workloads_known = 0;
  std::uint64_t workloads_matched = 0;
  std::uint64_t workloads_unnamed = 0;
  Losses lost;
  std::vector<std::string> nearest;  // for each of `unmatched`, a selector that would match
  ProbeCost probes;

  bool operator==(const Status&) const = default;
};

using Body = std::variant<Contention, Stall, Pressure, Status>;

struct Event {
  Time timestamp;
  bool warning = false;
  std::string run_id;
  std::uint64_t seq = 0;  // set by each sink
  std::string host_name;
  std::string kernel;
  std::string message;
  bool truncated = false;
  Body body;

  bool operator==(const Event&) const = default;
};

}  // namespace lockblame::event
