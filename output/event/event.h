// The events that lockblame writes, as docs/events.md describes them.
#pragma once

#include <array>
#include <chrono>

#include "output/event/waiting.h"

namespace lockblame::event {

using Nanos = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr int kSchema = 1;

// An agent sends its status this often. It repeats each ongoing stall, hang and incident at least
// this often too, so a reader can tell silence from a missing end.
inline constexpr Nanos kHeartbeat = std::chrono::minutes(1);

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

// A `contention` or a `blocking` event: the sum of like waits in one window.
struct Row : Waiting {
  Nanos interval{};
  bool folded = false;
  Wait wait;
  Hold hold;

  bool operator==(const Row&) const = default;
};

// A `stall` or a `hang` event. It always has a waiter.
struct LongWait : Waiting {
  std::string id;
  bool ongoing = false;
  Nanos duration{};
  std::uint32_t waiters = 0;
  bool deadlock = false;
  bool inherited = false;           // it began before the agent did
  std::optional<Cause> lock_cause;  // what a wait for a lock stands for, such as a freeze
  std::vector<Party> via;           // the workloads between the holder and the root cause
  std::optional<Party> root_cause;
  // If no root cause is proved, the workload at the far end of the last holder's full pipes or
  // sockets. For example, it is the log receiver behind a container's shim and Docker's daemon.
  std::optional<Party> root_suspect;

  [[nodiscard]] bool is_hang() const { return !is_for_a_lock() || inherited; }
  // The `cause` of its JSON, or null.
  [[nodiscard]] const Cause* any_cause() const { return lock_cause ? &*lock_cause : cause(); }

  bool operator==(const LongWait&) const = default;
};

// Wall time in which at least one task of a workload was held up. The figures overlap.
struct Pressure {
  Nanos interval{};
  Party waiter;
  Nanos lock{};
  Nanos blocking{};
  std::optional<Nanos> cpu;  // this and the rest are the kernel's own
  std::optional<Nanos> io;
  std::optional<Nanos> memory;
  std::optional<Nanos> throttled;
  std::optional<Nanos> cpu_full;  // the part of `cpu` in which none of its own tasks had that CPU
  std::optional<bool> has_cpu_limit;  // if it has none, it was throttled by a cgroup above it
  std::optional<Party> suspect;  // the workload that took the memory, if the whole host is short

  bool operator==(const Pressure&) const = default;
};

// What is said of an incident, in whole sentences. Only `harm` is never empty.
struct Finding {
  std::string harm;
  std::string blame;
  std::string likely_cause;
  std::string what_to_do;

  [[nodiscard]] std::vector<std::string> sentences() const;
  bool operator==(const Finding&) const = default;
};

// One workload, held up by one thing, for one unbroken stretch.
struct Incident {
  std::string id;
  bool ongoing = false;
  Time began;
  Time until;  // it differs from `began` plus `duration` if the clock was stepped meanwhile
  Nanos duration{};
  double share = 0;
  Nanos waiting{};  // thread time
  bool deadlock = false;
  bool is_side_effect = false;  // it has turned out to be the other side of another incident
  Awaited awaited;
  Relation relation = Relation::kUnknown;  // of the culprit, or else of the holder
  Party waiter;
  std::optional<Party> culprit;
  std::optional<Party> suspect;
  std::vector<Party> via;
  std::string advice;  // a name that `explain` takes
  Finding finding;

  bool operator==(const Incident&) const = default;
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
  Phase phase = Phase::kNone;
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
  std::vector<std::string> failing_sinks;

  bool operator==(const Status&) const = default;
};

using Body = std::variant<Status, Row, LongWait, Pressure, Incident>;

Type type_of(const Body& body);

// Makes `body` an empty one of this type. `has_lock` decides for a hang and for an incident, which
// can be on either a lock or a cause.
void start_body(Body& body, Type type, bool has_lock);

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
  std::optional<Nanos> uptime;  // `timestamp` by a clock that is never stepped

  // Only differences between the events of one run mean anything.
  [[nodiscard]] Nanos steady_time() const { return uptime.value_or(timestamp.time_since_epoch()); }

  [[nodiscard]] bool is_incident() const { return std::holds_alternative<Incident>(body); }

  bool operator==(const Event&) const = default;
};

// Tells one start of an agent on one host from all others.
using RunKey = std::uint64_t;
RunKey run_of(const Event& event);

}  // namespace lockblame::event
