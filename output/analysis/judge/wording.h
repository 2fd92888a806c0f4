// Builds an incident from what the Judge class has found, with sentences that are written for an
// on-call engineer who has just been paged.
#pragma once

#include "output/analysis/advice/choice.h"
#include "output/analysis/judge/stretch.h"

namespace lockblame::analysis {

// What the judge has learnt about an incident from the waiting of the other workloads in it.
struct Connections {
  bool is_side_effect = false;
  // The limit or the shortage that holds the culprit back meanwhile.
  std::optional<NamedLimit> culprits_limit;
  // If the lock's holder is itself waiting for something, this is the workload that is blamed for
  // or suspected of that.
  std::shared_ptr<const event::Party> behind_the_holder;

  // Fills in `culprits_limit` and `behind_the_holder`. `own` is the blame for this incident, and
  // `other_side` is the blame for the waiting of another workload in it, such as its culprit.
  void learn_from(const Blame& other_side, const Blame& own);
};

// Builds the incident. The caller must still set its `id` and `until`.
event::Incident to_incident(const Stretch& stretch, const Blame& blame,
                            const Connections& connections);

// Describes a single stall or hang in the sentences that it would get as an incident by itself.
event::Finding finding_on(const event::LongWait& wait);

}  // namespace lockblame::analysis
