// The events that lockblame writes, as docs/reference/events.md describes them.
#pragma once

#include <array>
#include <chrono>

#include "output/event/waiting.h"

namespace lockblame::event {

using Nanos = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr int kSchema = 1;

// An agent sends its status this often. It repeats each ongoing stall, hang and incident at least
// this often too. So after a longer silence, a reader can assume that the `ended` event was lost.
inline constexpr Nanos kHeartbeat = std::chrono::minutes(1);

// Adds `more` to `sum`. Throws std::invalid_argument if the sum would reach 2^63, because many
// programs read JSON integers into a signed 64-bit type.
void add_count(std::uint64_t& sum, std::uint64_t more);

struct Wait {
  std::uint64_t count = 0;
  Nanos total{};
  Nanos min{};  // min and max are unknown while count is 0
  Nanos max{};
  // `over` counts the waits longer than 10 us, 100 us, 1 ms, 10 ms and 100 ms.
  std::array<std::uint64_t, 5> over{};

  Wait& operator+=(const Wait& other);
  bool operator==(const Wait&) const = default;
};

// Totals for the times that a holder had the lock while the waiter waited. They are in wall time,
// so a hold counts once however many tasks waited behind it.
struct Hold {
  std::uint64_t count = 0;
  Nanos total{};
  Nanos max{};

  Hold& operator+=(const Hold& other);
  bool operator==(const Hold&) const = default;
};

// A `contention` event (for a lock) or a `blocking` event (for a cause). It sums the similar waits
// of one reporting window, which is `interval` long.
struct Row : Waiting {
  Nanos interval{};
  bool folded = false;
  Wait wait;
  Hold hold;

  bool operator==(const Row&) const = default;
};

// A `stall` event (one long wait for a kernel lock) or a `hang` event (one long wait for anything
// else). Its `waiter` is always set.
struct LongWait : Waiting {
  std::string id;
  bool ongoing = false;
  Nanos duration{};
  std::uint32_t waiters = 0;
  bool deadlock = false;
  bool inherited = false;  // the wait began before the agent started
  // Set if the wait for a lock really means something else, such as a frozen file system.
  std::optional<Cause> lock_cause;
  std::vector<Party> via;  // the chain's links between the holder and the root cause
  std::optional<Party> root_cause;
  // Set only if no root cause is proved, and the last holder in the chain has a full pipe or
  // socket. It is the workload that those lead to, and that is not reading. For example, a
  // container's output goes through its shim and Docker's daemon to a log receiver, which is the
  // suspect.
  std::optional<Party> root_suspect;

  [[nodiscard]] bool is_hang() const { return !is_for_a_lock() || inherited; }
  // The cause to report: `lock_cause` if it is set, or else the awaited cause. Null if there is
  // none.
  [[nodiscard]] const Cause* any_cause() const { return lock_cause ? &*lock_cause : cause(); }

  bool operator==(const LongWait&) const = default;
};

// The wall time in which at least one task of a workload was held up, by the type of wait. One wait
// can count in several of the figures.
struct Pressure {
  Nanos interval{};
  Party waiter;
  Nanos lock{};
  Nanos blocking{};
  // `cpu`, `io`, `memory`, `throttled` and `cpu_full` come from the kernel's counters for the
  // cgroup.
  std::optional<Nanos> cpu;
  std::optional<Nanos> io;
  std::optional<Nanos> memory;
  std::optional<Nanos> throttled;
  // The part of `cpu` in which the CPU that was waited for ran no task of this workload. So it
  // leaves out the workload's threads waiting for each other.
  std::optional<Nanos> cpu_full;
  std::optional<bool> has_cpu_limit;  // if false, a cgroup above the workload throttled it
  std::optional<Party> suspect;  // the workload that took the memory, if the whole host is short

  bool operator==(const Pressure&) const = default;
};

// The sentences that describe an incident. Any of them but `harm` may be empty.
struct Finding {
  std::string harm;
  std::string blame;
  std::string likely_cause;
  std::string what_to_do;

  [[nodiscard]] std::vector<std::string> sentences() const;
  bool operator==(const Finding&) const = default;
};

// One workload, held up by one lock or cause, for one unbroken period.
struct Incident {
  std::string id;
  bool ongoing = false;
  Time began;
  // `until` differs from `began` plus `duration` if the clock was stepped during the incident.
  Time until;
  Nanos duration{};
  double share = 0;
  Nanos waiting{};  // thread time: the waits of all tasks, added up
  bool deadlock = false;
  // Set if, after this incident was reported, its waiting turned out to be only a part of another
  // incident. For example, its waiter is the culprit of that incident, and waits for the same lock.
  bool is_side_effect = false;
  Awaited awaited;
  // How the holder is related to the waiter, even if the culprit is further along a chain.
  Relation relation = Relation::kUnknown;
  Party waiter;
  std::optional<Party> culprit;
  std::optional<Party> suspect;
  std::vector<Party> via;
  std::string advice;  // the topic to pass to `lockblame explain`
  Finding finding;

  [[nodiscard]] const std::optional<Party>& culprit_or_suspect() const {
    return culprit ? culprit : suspect;
  }
  // True when a workload holds itself up, as when it reaches its own memory limit.
  [[nodiscard]] bool is_its_own_culprit() const {
    return culprit && key_of(culprit->workload) == key_of(waiter.workload);
  }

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
  std::vector<std::string> nearest;  // for the selectors in `unmatched`, similar ones that do match
  ProbeCost probes;
  std::vector<std::string> failing_sinks;

  bool operator==(const Status&) const = default;
};

using Body = std::variant<Status, Row, LongWait, Pressure, Incident>;

Type type_of(const Body& body);

// Resets `body` to an empty body of the given type. A hang or an incident can be about either a
// lock or a cause, and `has_lock` says which. The other types ignore `has_lock`.
void start_body(Body& body, Type type, bool has_lock);

struct Event {
  Time timestamp;
  bool warning = false;
  std::string run_id;
  std::uint64_t seq = 0;  // the event's sequence number, which each sink sets for itself
  std::string host_name;
  std::string kernel;
  std::string message;
  bool truncated = false;
  Body body;
  std::optional<Nanos> uptime;  // the same moment as `timestamp`, by a clock that is never stepped

  // A time for ordering events and measuring the gaps between them. Compare it only with that of
  // another event from the same agent process.
  [[nodiscard]] Nanos steady_time() const { return uptime.value_or(timestamp.time_since_epoch()); }

  [[nodiscard]] bool is_incident() const { return std::holds_alternative<Incident>(body); }

  bool operator==(const Event&) const = default;
};

// Identifies a run, which is the life of one agent process on one host.
using RunKey = std::uint64_t;
RunKey run_of(const Event& event);

}  // namespace lockblame::event
