#pragma once

#include <boost/container/flat_map.hpp>
#include <memory>

#include "output/analysis/judge/thresholds.h"

namespace lockblame::analysis {

// The one that stands for many: the heaviest row, or the longest wait.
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
  Nanos unsampled{};  // the part of a suspect's time in which the lock named it as a wait began
  Nanos longest_hold{};
  Heaviest<event::Waiting> row;

  Nanos in_long_waits{};    // wall time
  Nanos stuck_meanwhile{};  // thread time of the stalls in which this holder was held up itself
  Heaviest<event::LongWait> long_wait;
  Heaviest<event::LongWait> chain;  // the longest of those stalls

  // These three come from the rows of other waiters in the same windows.
  Nanos caused{};         // all the waiting on this lock that its holds made
  Nanos behind_waiter{};  // its own waiting on this lock while the waiter held it
  Nanos all_waiting{};    // its own waiting, on anything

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
  Nanos without_a_cpu{};  // it had been woken, so nobody held it up
  Heaviest<event::Waiting> row;

  Nanos in_long_waits{};
  Heaviest<event::LongWait> long_wait;

  // As in PartyObservations, but of the waiter.
  Nanos caused{};
  Nanos all_waiting{};

  Parties holders;
  Parties suspects;

  void add_row(const std::shared_ptr<const event::Waiting>& waiting, Nanos time,
               Nanos longest_hold = {});
  // `lifetime` is longer than the duration where one stall stands for many waits in turn. A stall
  // that is not `long` only tells what its holder was doing.
  void add_long_wait(const std::shared_ptr<const event::LongWait>& wait, Nanos lifetime,
                     bool is_long);
  void operator+=(const Observations& more);

  // The longest wait if one was long, and else the heaviest row.
  [[nodiscard]] std::shared_ptr<const event::Waiting> example() const;
};

}  // namespace lockblame::analysis
