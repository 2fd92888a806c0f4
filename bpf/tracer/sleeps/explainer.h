#pragma once

#include <map>
#include <tuple>

#include "bpf/symbols/cause.h"
#include "bpf/tracer/cpu/cpu_ledger.h"
#include "bpf/tracer/limits/limit_finder.h"
#include "bpf/tracer/saved_task.h"
#include "bpf/tracer/sleeps/fuse_servers.h"

namespace lockblame::bpf {

// Why a task is blocked, and who can end that.
struct Explanation {
  Cause cause;
  Stack stack;
  Address busy_disk = 0;  // where others' reads and writes can make such a wait longer
  Address fuse_connection = 0;
  bool may_hang = true;
  // The kernel can sleep like this again and again within one system call: see looping_calls.h.
  bool may_loop = false;
  std::uint64_t request_start = 0;  // see Awaited
  std::optional<Party> holder;
  State holder_state = State::kNone;
  State own_state = State::kNone;  // see Diagnosis

  // What the waits of one hang have in common.
  [[nodiscard]] std::uint64_t what() const;
  [[nodiscard]] Sample sample(Party waiter, const Totals& totals) const;
};

// Both kinds of explanation are empty for a task that is not blocked.
class Explainer {
 public:
  Explainer(const Probes& probes, const Names& names, LimitFinder& limits, const CpuLedger& cpus)
      : probes_(probes), names_(names), limits_(limits), cpus_(cpus) {}

  // Of a sleep in progress, whose object can still be found.
  std::optional<Explanation> explain(const SavedTask& task);
  // Of finished sleeps, with the holder that the probes offered.
  std::optional<Explanation> explain(const lb_row& row, Stack stack,
                                     std::optional<Party> candidate);

  // Gives a holder its stack, and its cause if it is stuck itself. Gives its state.
  State examine(Party& holder, unsigned state);

 private:
  struct Habit {
    Place place;
    bool varies = false;
  };
  using Habits = std::map<std::tuple<std::uint64_t, Address, std::string>, Habit>;

  void add_server(Explanation& explanation, Address connection);
  void add_limit(Explanation& explanation, const Diagnosis& diagnosis,
                 const LimitFinder::Sleep& sleep);
  void remember(Habits::key_type key, const Place& place);

  const Probes& probes_;
  const Names& names_;
  LimitFinder& limits_;
  const CpuLedger& cpus_;
  FuseServers servers_{probes_, names_};
  Habits habits_;  // where each cgroup's sleeps in a function were seen to be, by their storage
  Instant habits_since_;
  bool examining_server_ = false;
};

}  // namespace lockblame::bpf
