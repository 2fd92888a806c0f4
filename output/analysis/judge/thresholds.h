// The figures that decide what an incident is, and who is named for it. docs/what-it-sees.md and
// docs/blame.md give the same figures.
#pragma once

#include "output/event/event.h"

namespace lockblame::analysis {

using event::Nanos;

namespace threshold {

// One wait of this length is an incident, whatever it is for.
inline constexpr Nanos kLongWait = std::chrono::seconds(1);
// Kernel threads wait for disks all day, so a wait by one of them must be this long to be an
// incident.
inline constexpr Nanos kLongWaitOfTheKernel = std::chrono::seconds(10);

// Shorter waits start an incident when together they take one of these shares of a reporting
// window's wall time. Which share applies depends on who the holder is, or on the cause's Nature.
inline constexpr double kBehindOtherWorkloads = 0.05;
inline constexpr double kBehindTheKernel = 0.25;
inline constexpr double kLimitOrFault = 0.10;
inline constexpr double kShortage = 0.50;
// Waiting for a CPU or for memory starts an incident at this lower share of a window if something
// stands out as its cause: a workload that takes far more CPU time or has taken the memory, the
// kernel, the hypervisor, or the waiter's own affinity.
inline constexpr double kExplainedShortage = 0.25;
// When a neighbour has the CPU, kExplainedShortage applies only if the waiter's time waiting for a
// CPU is at least this multiple of its time running, such as 1.25 s of waiting for 1 s of running.
inline constexpr double kWaitingToRunning = 1.25;
// A workload is thrashing, which starts an incident about memory, if page faults on mapped files
// take this share of a window and there is also a sign that it lacks memory.
inline constexpr double kThrashing = 0.25;
// Waiting for memory for this share of a window is such a sign, as kThrashing requires.
inline constexpr double kSignOfLittleMemory = 0.01;
// An incident goes on while the short waits take at least this fraction of the share that starts
// one. For example, an incident that starts at 10% goes on at 5%.
inline constexpr double kToGoOn = 0.5;
// To be an incident, short waits must also add up to kLeastHarm of wall time. Waits for a CPU or
// memory, of which the host is short, must add up to kLeastShortage.
inline constexpr Nanos kLeastHarm = std::chrono::milliseconds(500);
inline constexpr Nanos kLeastShortage = std::chrono::seconds(2);

// A gap in the waiting does not end an incident unless it is longer than this.
inline constexpr Nanos kLongestPause = std::chrono::seconds(2);

// A holder is blamed only if it accounts for this share of the waiting behind all the known
// holders. The same rule applies among suspects.
inline constexpr double kClearLead = 0.6;
// To be blamed, a holder or suspect must also account for this share of all the waiting, including
// the waits whose holder is unknown.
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
