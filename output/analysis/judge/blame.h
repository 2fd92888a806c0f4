// Decides who the culprit is. Incidents, metrics and views all use this code, so that they agree.
#pragma once

#include "output/analysis/judge/observations.h"

namespace lockblame::analysis {

struct Blame {
  enum class Outcome {
    kUnproved,     // No holder stands out. There may be a suspect.
    kHolder,       // The holder can end the waiting. If it is the kernel, there is no culprit.
    kRootCause,    // The holder is held up too, and the chain ends at somebody else.
    kStuckHolder,  // The holder is held up too, and the chain ends at a disk or the like.
    kMutual,       // The holder waits as much for the waiter as the waiter does for it.
    kHostIsFull,   // The wait is for a CPU, and no workload uses far more CPU than the waiter.
  };

  Outcome outcome = Outcome::kUnproved;
  event::Relation relation = event::Relation::kUnknown;  // of the holder

  // The parties point into `example` or `long_wait`, and are null where there is nobody.
  const event::Party* holder = nullptr;
  const event::Party* culprit = nullptr;
  const event::Party* suspect = nullptr;
  std::vector<const event::Party*> via;

  // The row or long wait that represents this waiting. It is the heaviest one behind the holder or
  // suspect that is named, or else the heaviest of all. It is never null.
  std::shared_ptr<const event::Waiting> example;
  // The long wait that best shows what the holder or suspect was doing. It may be null.
  std::shared_ptr<const event::LongWait> long_wait;

  Nanos proved{};  // the part of `whole` for which rows name this holder
  Nanos whole{};
  Nanos longest_hold{};
  bool has_several_holders = false;

  // The root cause at the end of the holder's chain, or null if no chain was followed to one. It
  // may be the holder's own workload, as when the holder is held back by its own limit.
  [[nodiscard]] const event::Party* root_cause() const;
};

// The observations must have a row or a long wait.
Blame find_blame(const Observations& seen);

// The same for one row or one long wait, taken by itself.
Blame blame_of(const event::Row& row);
Blame blame_of(const event::LongWait& wait);

}  // namespace lockblame::analysis
