#pragma once

#include <boost/container/flat_map.hpp>
#include <memory>

#include "output/analysis/judge/thresholds.h"

namespace lockblame::analysis {

// Of the events that it is offered, keeps the one with the largest `weight`, as an example of them
// all. The weight is usually the event's time spent waiting.
template <class Wait>
struct Heaviest {
  std::shared_ptr<const Wait> wait;
  Nanos weight{-1};

  void offer(const Heaviest& other) {
    if (other.weight > weight) *this = other;
  }
};

// What the events say of one workload as a holder or as a suspect. `in_rows` is the waiting behind
// it according to the per-window sums (rows). That is thread time, added up over all waiting tasks.
struct PartyObservations {
  Nanos in_rows{};
  // For a suspect: the part of `in_rows` from waits whose holder the probes did not track, to save
  // CPU time. The lock's owner field named this workload when those waits began.
  Nanos unsampled{};
  Nanos longest_hold{};
  Heaviest<event::Waiting> row;

  Nanos in_long_waits{};    // the wall time of the stalls and hangs behind this party
  Nanos stuck_meanwhile{};  // thread time of the stalls in which this holder was held up itself
  Heaviest<event::LongWait> long_wait;
  Heaviest<event::LongWait> chain;  // the longest stall counted in `stuck_meanwhile`

  // The next three come from other workloads' waiting in the same reporting windows. They show
  // whether this party is a culprit or only a victim of the same lock.
  Nanos caused{};         // all the waiting on this lock that this party caused
  Nanos behind_waiter{};  // this party's waiting on this lock while the waiter held it
  Nanos all_waiting{};    // this party's waiting on any lock or cause, other than for a CPU

  void operator+=(const PartyObservations& more);
};

// What the events say of one workload's waiting on one lock or cause, summed by who was behind it.
// Its size is bounded, however long the waiting lasts.
struct Observations {
  using Parties = boost::container::flat_map<event::WorkloadKey, PartyObservations>;

  // `total` is the waiting in the per-window sums (rows), added up over all tasks. The next four
  // fields are parts of it, by who or what the waiter was behind.
  Nanos total{};
  Nanos behind_itself{};
  Nanos behind_others{};  // behind other workloads, as holders or as suspects
  Nanos behind_kernel{};
  Nanos without_a_cpu{};  // the waiter had been woken, and only lacked a CPU
  Heaviest<event::Waiting> row;

  Nanos in_long_waits{};
  Heaviest<event::LongWait> long_wait;

  // The waiting that the waiter itself caused on this lock, and its own waiting on any lock or
  // cause other than a CPU. They are compared with the same fields of PartyObservations.
  Nanos caused{};
  Nanos all_waiting{};

  // For a cause on a disk: its part of the wall time in which the waiter was blocked. Time in which
  // different threads waited for different causes is shared out, so these parts can be added up. It
  // is zero without pressure events, which give that wall time.
  Nanos part_of_time_blocked{};

  Parties holders;
  Parties suspects;

  void add_row(const std::shared_ptr<const event::Waiting>& waiting, Nanos time,
               Nanos longest_hold = {});
  // `lifetime` is the time from the stall's start to its latest event. It can exceed
  // `wait->duration`, because one stall can cover several waits in succession and gives only one
  // wait's duration. If `is_long` is false, the stall adds no time to `in_long_waits`, and serves
  // only to show what its holder was doing.
  void add_long_wait(const std::shared_ptr<const event::LongWait>& wait, Nanos lifetime,
                     bool is_long);
  void operator+=(const Observations& more);

  // The event that best represents this waiting. It is the longest stall or hang if any counted as
  // long, and otherwise the row with the most waiting.
  [[nodiscard]] std::shared_ptr<const event::Waiting> example() const;
};

}  // namespace lockblame::analysis
