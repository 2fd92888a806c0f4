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
  // Whoever is named for the waiting of a holder that is stuck too.
  std::shared_ptr<const event::Party> behind_the_holder;

  // `other_side` is the blame for the waiting of a party to the incident that has `own`.
  void learn_from(const Blame& other_side, const Blame& own);
};

// It lacks only its id and `until`.
event::Incident to_incident(const Stretch& stretch, const Blame& blame,
                            const Connections& connections);

// What would be said of an incident that was this one wait.
event::Finding finding_on(const event::LongWait& wait);

}  // namespace lockblame::analysis
