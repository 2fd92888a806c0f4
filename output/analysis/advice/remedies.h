// Advice for the cases in which the events name the very setting or workload to change. It takes
// the place of the general advice in advice.toml.
#pragma once

#include "output/analysis/judge/blame.h"

namespace lockblame::analysis {

struct NamedLimit {
  event::Cause cause;
  event::Workload owner;
};

// The limit that the waiter, or whoever holds it up, is waiting under.
std::optional<NamedLimit> limit_behind(const Blame& blame);

struct Remedy {
  event::CauseKind topic;
  std::string likely_cause;
  std::string what_to_do;
};

// `culprits_limit` is a limit that only the culprit's own waiting has shown.
std::optional<Remedy> remedy_for(const Blame& blame,
                                 const std::optional<NamedLimit>& culprits_limit);

}  // namespace lockblame::analysis
