#pragma once

#include <boost/container/flat_map.hpp>
#include <memory>

#include "output/analysis/judge/thresholds.h"

namespace lockblame::analysis {

// Keeps the heaviest row or the longest wait that it is offered, as an example of all of them.
template <class Wait>
struct Heaviest {
  std::shared_ptr<const Wait> wait;
  Nanos weight{-1};

  void offer(const Heaviest& other) {
    if (other.weight > weight) *this = other;
  }
};

// What the events say of one workload as a holder or as a suspect. Rows give thread time.
struct PartyObservations {
  Nanos in_rows{};
  // For a suspect: the part of `in_rows` from waits that were not sampled for evidence, but whose
  // lock named this workload as its owner when the wait began.
  Nanos unsampled{};
  Nanos longest_hold{};
  Heaviest<event::Waiting> row;

  Nanos in_long_waits{};    // wall time
  Nanos stuck_meanwhile{};  // thread time of the stalls in which this holder was held up itself
  Heaviest<event::LongWait> long_wait;
  Heaviest<event::LongWait> chain;  // the longest stall counted in `stuck_meanwhile`

  // These three come from the rows of other waiters in the same windows.
  Nanos caused{};         // all the waiting on this lock that this party caused
  Nanos behind_waiter{};  // this party's waiting on this lock while the waiter held it
  Nanos all_waiting{};    // this party's waiting on any lock or cause, other than for a CPU

  void operator+=(const PartyObservations& more);
};

// What the events say of one workload's waiting on one lock or cause, summed by who was behind it.
// Its size is bounded, however long the waiting lasts.
struct Observations {
  using Parties = boost::container::flat_map<event::WorkloadKey, PartyObservations>;

  // The thread time in rows, and the parts of it that had each sort of holder.
  Nanos total{};
  Nanos behind_itself{};
  Nanos behind_others{};  // as holders or as suspects, named or not
  Nanos behind_kernel{};
  Nanos without_a_cpu{};  // the waiter had been woken, and only lacked a CPU
  Heaviest<event::Waiting> row;

  Nanos in_long_waits{};
  Heaviest<event::LongWait> long_wait;

  // The same figures as in PartyObservations, but for the waiter.
  Nanos caused{};
  Nanos all_waiting{};

  Parties holders;
  Parties suspects;

  void add_row(const std::shared_ptr<const event::Waiting>& waiting, Nanos time,
               Nanos longest_hold = {});
  // `lifetime` is how long the stall was going on. That exceeds its duration if one stall stands
  // for many waits in turn. If `is_long` is false, the stall adds no time to `in_long_waits`, and
  // serves only to show what its holder was doing.
  void add_long_wait(const std::shared_ptr<const event::LongWait>& wait, Nanos lifetime,
                     bool is_long);
  void operator+=(const Observations& more);

  // The longest wait if one was long, and else the heaviest row.
  [[nodiscard]] std::shared_ptr<const event::Waiting> example() const;
};

}  // namespace lockblame::analysis
