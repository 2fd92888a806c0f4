// The figures that decide what an incident is, and who is named for it. docs/what-it-sees.md and
// docs/blame.md give the same figures.
#pragma once

#include "output/event/event.h"

namespace lockblame::analysis {

using event::Nanos;

namespace threshold {

// One wait of this length is an incident, whatever it is for.
inline constexpr Nanos kLongWait = std::chrono::seconds(1);
// Kernel threads wait for disks all day, so it takes a longer wait of theirs.
inline constexpr Nanos kLongWaitOfTheKernel = std::chrono::seconds(10);

// Shorter waits start an incident when they take one of these shares of a window's wall time.
inline constexpr double kBehindOtherWorkloads = 0.05;
inline constexpr double kBehindTheKernel = 0.25;
inline constexpr double kLimitOrFault = 0.10;
inline constexpr double kShortage = 0.50;
// A shortage starts an incident at this lower share if something stands out as its cause: a
// workload that takes far more CPU time or has taken the memory, the kernel, the hypervisor, or
// the waiter's own affinity.
inline constexpr double kExplainedShortage = 0.25;
// When a neighbour has the CPU, kExplainedShortage applies only if the waiter's time waiting for a
// CPU is at least this multiple of its time running, such as 1.25 s of waiting for 1 s of running.
inline constexpr double kWaitingToRunning = 1.25;
// Page faults on files start an incident on memory when they take this share of a window...
inline constexpr double kThrashing = 0.25;
// ...and the workload is seen to wait for memory for this share of it.
inline constexpr double kSignOfLittleMemory = 0.01;
// An incident goes on while the short waits take at least this fraction of the share that starts
// one. For example, an incident that starts at 10% goes on at 5%.
inline constexpr double kToGoOn = 0.5;
// To be an incident, short waits must also add up to this much wall time. Waits for something that
// the host is short of need the larger figure.
inline constexpr Nanos kLeastHarm = std::chrono::milliseconds(500);
inline constexpr Nanos kLeastShortage = std::chrono::seconds(2);

// A pause that is no longer than this does not end an incident.
inline constexpr Nanos kLongestPause = std::chrono::seconds(2);

// A holder or suspect is named if it has this share of the time of all holders or suspects...
inline constexpr double kClearLead = 0.6;
// ...and this share of the whole waiting.
inline constexpr double kFairPart = 0.2;
// Where two workloads wait for each other, one is the culprit only if it causes this many times as
// much waiting as the other.
inline constexpr double kClearlyMore = 1.25;

}  // namespace threshold

// Returns `part` divided by `whole`, or 0 if `whole` is not positive. The result can exceed 1.
inline double share_of(Nanos part, Nanos whole) {
  return whole > Nanos{} ? static_cast<double>(part.count()) / static_cast<double>(whole.count())
                         : 0;
}

inline Nanos scaled(Nanos time, double share) {
  return std::chrono::round<Nanos>(time * share);
}

// Saved events can hold any number. Times are cut to this, so that sums of a few cannot overflow.
inline constexpr Nanos kLongestTime = std::chrono::years(10);

inline void add_time(Nanos& sum, Nanos more) {
  sum = std::min(sum + std::min(more, kLongestTime), kLongestTime);
}

}  // namespace lockblame::analysis
