// What the tracer hands on: plain values, already named. What is unknown is empty.
#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bpf/symbols/lock.h"
#include "bpf/symbols/stack.h"
#include "output/event/event.h"

namespace lockblame::bpf {

using Nanos = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;  // the probes' clock too

using event::Basis;
using event::Cause;
using event::CauseKind;
using event::Context;
using event::Evidence;
using event::Reason;
using event::State;

// A cgroup, with one wait or hold of it as an example.
struct SampledParty {
  std::uint64_t cgroup = 0;
  bool kernel = false;  // a kernel thread, or a holder that is an interrupt
  Nanos weight{};       // of the example
  std::optional<event::Process> task;
  Stack stack;
  Evidence evidence = Evidence::kNone;
  Basis basis = Basis::kNone;      // of a suspect
  double share = 0;                // a suspect's, of the disk's work
  std::optional<Cause> cause;      // what holds this party up in turn
  std::uint64_t limit_cgroup = 0;  // whose limit that cause is, if it is one
  event::Delayed delayed = event::Delayed::kNone;
};

struct SampledLock {
  LockName naming;
  std::string_view kind;
  std::string_view mode;
  std::uint64_t address = 0;           // of the example
  std::string path;                    // of a file or directory that is being waited for now
  bool is_instance_a_process = false;  // `naming.instance` is then that process's name
};

// A ring with a bit for each recent step of time: whether a wait was going on as that step began.
using Instants = std::bitset<512>;
inline constexpr Nanos kInstantGap{1 << 20};

struct Totals {
  std::uint64_t count = 0;
  Nanos total{};
  Nanos min{};
  Nanos max{};
  std::array<std::uint64_t, 5> over{};
  Instants instants;
  // Some long wait was going on for all of this time too, which is before the instants.
  std::pair<Instant, Instant> unmarked;
};

enum class WaitSource { kLock, kSleep, kRetry, kLockTries, kCpu };

// Waits of one cgroup on one lock or cause, with one holder. When the row table is full, the lock
// or cause is dropped first, then the waiter.
struct Sample {
  std::optional<SampledParty> waiter;
  Context context = Context::kNone;
  std::optional<SampledLock> lock;
  std::optional<SampledParty> holder;
  Totals totals;
  event::Hold holds;
  Reason reason = Reason::kNone;  // why there is no holder
  std::optional<SampledParty> suspect;
  WaitSource source = WaitSource::kLock;
  std::optional<Cause> cause;
  std::optional<event::CpuFacts> cpu;

  [[nodiscard]] bool is_for_a_lock() const { return source == WaitSource::kLock; }
};

// A drain can give a megabyte of samples. A vector would copy them as it grew, and the heap that
// this takes is never given back.
using Samples = std::deque<Sample>;

// A wait in progress.
struct Pending {
  std::uint64_t what = 0;  // a lock's address, or a number that waits with one cause share
  std::uint64_t cgroup = 0;
  std::uint32_t tid = 0;
  Instant start;
  bool watched = false;  // by the probes' filters
  int cpu = -1;          // of a spin
  std::uint32_t slot = 0;
  WaitSource source = WaitSource::kLock;
  std::optional<Nanos> inherited;  // how long it had lasted at `start`, if the probes came later

  [[nodiscard]] bool is_hang() const { return source != WaitSource::kLock || inherited; }
  [[nodiscard]] Nanos age(Instant now) const { return now - start + inherited.value_or(Nanos{}); }
};

// A wait in progress and whoever has its lock now, with their stacks now.
struct Inspection {
  struct Link {
    SampledParty party;
    State state = State::kNone;
  };

  Sample sample;
  State holder_state = State::kNone;  // or the suspect's
  // The processes after the holder that its full outputs lead to, in order: see output_trail.h.
  std::vector<Link> trail;
  // The holder has been refused a wait that would have closed a cycle, and will never go on. No
  // chain can show that deadlock, since the holder waits for nothing.
  bool is_a_deadlock = false;
};

// A finished wait that lasted as long as a stall or a hang, with the holder who had most of it.
struct FinishedWait {
  Sample sample;
  Instant start;
  std::uint64_t what = 0;
  bool inherited = false;

  [[nodiscard]] bool is_hang() const { return !sample.is_for_a_lock() || inherited; }
};

class Inspector {
 public:
  virtual ~Inspector() = default;

  // Empty if the wait is over.
  virtual std::optional<Inspection> inspect(const Pending& wait) = 0;
  // The same for whatever holds a thread up outside the locks: a sleep, or the want of a CPU.
  virtual std::optional<Inspection> inspect_thread(std::uint32_t tid) = 0;
};

}  // namespace lockblame::bpf
