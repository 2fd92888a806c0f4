// Decides who the culprit is. Incidents, metrics and views all use this code, so that they agree.
#pragma once

#include "output/analysis/judge/observations.h"

namespace lockblame::analysis {

struct Blame {
  enum class Outcome {
    kUnproved,     // No holder stands out. There may be a suspect.
    kHolder,       // The holder can end the waiting. If it is the kernel, there is no culprit.
    kRootCause,    // The holder is held up too, and a further workload is the root cause.
    kStuckHolder,  // The holder is held up too, by a disk or the like, or in a deadlock.
    kMutual,       // The holder waits as much for the waiter as the waiter does for it.
    kHostIsFull,   // The wait is for a CPU, and no workload uses far more CPU than the waiter.
  };

  Outcome outcome = Outcome::kUnproved;
  event::Relation relation = event::Relation::kUnknown;  // how the holder is related to the waiter

  // The parties point into `example` or `long_wait`, and are null where there is nobody.
  const event::Party* holder = nullptr;
  const event::Party* culprit = nullptr;
  const event::Party* suspect = nullptr;
  std::vector<const event::Party*> via;

  // One event that serves as an example of this waiting: a row (the sum of similar waits in one
  // window) or a long wait. It is the one with the most waiting behind the named holder or suspect,
  // or else the one with the most of all. It is never null.
  std::shared_ptr<const event::Waiting> example;
  // The long wait that best shows what the holder or suspect was doing. It may be null.
  std::shared_ptr<const event::LongWait> long_wait;

  Nanos proved{};  // the part of `whole`, the total waiting, that `holder` provably caused
  Nanos whole{};
  Nanos longest_hold{};
  bool has_several_holders = false;

  // The root cause at the end of the holder's chain, or null if no chain was followed to one. It
  // may be the holder's own workload, as when the holder is held back by its own limit.
  [[nodiscard]] const event::Party* root_cause() const;
};

// `seen` must contain at least one row or long wait.
Blame find_blame(const Observations& seen);

// Like find_blame(), but from a single event, with no other evidence.
Blame blame_of(const event::Row& row);
Blame blame_of(const event::LongWait& wait);

}  // namespace lockblame::analysis
