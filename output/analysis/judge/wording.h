// Puts what the judge has found into an incident, and into sentences for somebody who has just
// been paged.
#pragma once

#include "output/analysis/advice/choice.h"
#include "output/analysis/judge/stretch.h"

namespace lockblame::analysis {

// What the judge has learnt about an incident from the waiting of the other workloads in it.
struct Connections {
  bool is_side_effect = false;
  // The limit or the shortage that holds the culprit back meanwhile.
  std::optional<NamedLimit> culprits_limit;
  // If the holder is stuck too, this is the culprit or suspect of the holder's own waiting.
  std::shared_ptr<const event::Party> behind_the_holder;

  // Fills in the fields above. `own` is the blame for this incident, and `other_side` is the blame
  // for the waiting of another workload that is involved in it.
  void learn_from(const Blame& other_side, const Blame& own);
};

// Builds the incident. The caller must still set its `id` and `until`.
event::Incident to_incident(const Stretch& stretch, const Blame& blame,
                            const Connections& connections);

// The finding for an incident that would consist of only this wait.
event::Finding finding_on(const event::LongWait& wait);

}  // namespace lockblame::analysis
