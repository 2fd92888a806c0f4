// Who is the culprit. Incidents, metrics and views all ask here, and nowhere else.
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
    kHostIsFull,   // It waits for a CPU, and no other workload takes far more than it does.
  };

  Outcome outcome = Outcome::kUnproved;
  event::Relation relation = event::Relation::kUnknown;  // of the holder

  // The parties point into `example` or `long_wait`, and are null where there is nobody.
  const event::Party* holder = nullptr;
  const event::Party* culprit = nullptr;
  const event::Party* suspect = nullptr;
  std::vector<const event::Party*> via;

  // The heaviest wait behind whoever is named, or else the heaviest of all. It is never null.
  std::shared_ptr<const event::Waiting> example;
  // The long wait that says most of what that party was doing, if there is one.
  std::shared_ptr<const event::LongWait> long_wait;

  Nanos proved{};  // the holder's part of `whole`, in rows
  Nanos whole{};
  Nanos longest_hold{};
  bool has_several_holders = false;

  // The end of the chain from the holder, if that chain was followed. It may be the holder's own
  // workload, as when that is held back by its own limit.
  [[nodiscard]] const event::Party* root_cause() const;
};

// The observations must have a row or a long wait.
Blame find_blame(const Observations& seen);

// The same for one row or one long wait, taken by itself.
Blame blame_of(const event::Row& row);
Blame blame_of(const event::LongWait& wait);

}  // namespace lockblame::analysis
