// The tracer's output: plain values, with locks and stacks already named. A field whose value is
// unknown is left empty.
#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bpf/symbols/lock.h"
#include "bpf/symbols/stack.h"
#include "output/event/event.h"

namespace lockblame::bpf {

using Nanos = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;  // the probes read this clock too

using event::Basis;
using event::Cause;
using event::CauseKind;
using event::Context;
using event::Evidence;
using event::Reason;
using event::State;

// A cgroup that is a waiter, a holder or a suspect. It can stand for many waits or holds, and
// `task` and `stack` come from one of them, which serves as an example.
struct SampledParty {
  std::uint64_t cgroup = 0;
  bool kernel = false;  // set for a kernel thread, and for a holder that is an interrupt
  Nanos weight{};       // how long the example wait or hold lasted
  std::optional<event::Process> task;
  Stack stack;
  Evidence evidence = Evidence::kNone;
  Basis basis = Basis::kNone;      // why a suspect is suspected
  double share = 0;                // a suspect's share of the disk's work, from 0 to 1
  std::optional<Cause> cause;      // what this party is itself waiting for, if it is stuck
  std::uint64_t limit_cgroup = 0;  // if `cause` is a limit, the cgroup that has that limit
  event::Delayed delayed = event::Delayed::kNone;
};

struct SampledLock {
  LockName naming;
  std::string_view kind;
  std::string_view mode;
  std::uint64_t address = 0;           // the lock's address in one of the sample's waits
  std::string path;                    // for an inode's lock in a wait in progress: the file's path
  bool is_instance_a_process = false;  // true if `naming.instance` is a process's name
};

// Time is sampled at "instants" that are kInstantGap apart, about 1 ms. This is a circular buffer
// with one bit for each recent instant, which is set if a wait was going on then. Counting the bits
// gives time on the clock, in which overlapping waits count only once.
using Instants = std::bitset<512>;
inline constexpr Nanos kInstantGap{1 << 20};

struct Totals {
  std::uint64_t count = 0;
  Nanos total{};
  Nanos min{};
  Nanos max{};
  std::array<std::uint64_t, 5> over{};
  Instants instants;
  // A long wait sets bits in `instants` only for its last part. This is the start and end of the
  // earlier part, which has no bits but is waiting time all the same.
  std::pair<Instant, Instant> unmarked;
};

enum class WaitSource { kLock, kSleep, kRetry, kLockTries, kCpu };

// Waits of one cgroup on one lock or cause, with one holder. If the probes' table of totals was
// full, waits are merged with less detail: first the lock or cause is left out, and then the waiter
// too.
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

// This is a deque because the list can grow to a megabyte. A growing vector copies itself into ever
// larger buffers and frees the old ones. The agent never gives freed memory back to the kernel, so
// those buffers would add to its resident memory for good.
using Samples = std::deque<Sample>;
using SampleReceiver = std::function<void(Sample&&)>;

// A wait in progress.
struct Pending {
  std::uint64_t what = 0;  // the lock's address, or an id shared by all waits for the same thing
  std::uint64_t cgroup = 0;
  std::uint32_t tid = 0;
  Instant start;
  bool watched = false;  // whether the wait passes the probes' filters
  int cpu = -1;          // the CPU of a spinning wait, or -1 for any other wait
  std::uint32_t slot = 0;
  WaitSource source = WaitSource::kLock;
  // For a wait that began before the probes were attached, how long it had already lasted at
  // `start`.
  std::optional<Nanos> inherited;

  [[nodiscard]] bool is_hang() const { return source != WaitSource::kLock || inherited; }
  [[nodiscard]] Nanos age(Instant now) const { return now - start + inherited.value_or(Nanos{}); }
};

// A wait in progress and its current holder, with the stacks that both have now.
struct Inspection {
  struct ChainLink {
    SampledParty party;
    State state = State::kNone;
  };

  Sample sample;
  State holder_state = State::kNone;  // if there is no holder, this is the suspect's state
  // The holder may have stopped reading because a pipe or socket that it writes to is full. These
  // are the reader of that output, then the reader of that reader's full output, and so on: see
  // output_trail.h.
  std::vector<ChainLink> trail;
  // Set if the holder tried to take a priority-inheriting mutex, the kernel refused because that
  // would deadlock, and the C library then put the holder to sleep for ever. Following the chain of
  // holders cannot reveal this deadlock, since the holder is not waiting for any lock.
  bool is_a_deadlock = false;
};

// A finished wait that was long enough to be a stall or a hang. Its holder is the one that was
// responsible for the largest part of the wait.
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

  // Describes a wait in progress as it is now. Returns nothing if the wait is over.
  virtual std::optional<Inspection> inspect(const Pending& wait) = 0;
  // Describes what is holding up a thread that is not waiting for a kernel lock: either a sleep or
  // a wait for a CPU. Returns nothing if the thread is not held up.
  virtual std::optional<Inspection> inspect_thread(std::uint32_t tid) = 0;
};

}  // namespace lockblame::bpf
