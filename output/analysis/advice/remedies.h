// Advice for the cases in which the events name the very setting or workload to change. It takes
// the place of the general advice in advice.toml.
#pragma once

#include "output/analysis/judge/blame.h"

namespace lockblame::analysis {

struct NamedLimit {
  event::Cause cause;
  event::Workload owner;
};

// Finds the cgroup limit that holds back the waiter, its holder, the suspect or the root cause.
// Returns nothing if the events name no such setting.
std::optional<NamedLimit> limit_behind(const Blame& blame);

struct Remedy {
  event::CauseKind topic;
  std::string likely_cause;
  std::string what_to_do;
};

// Returns advice that names a specific setting or workload, or nothing if only the general advice
// applies. `culprits_limit` is a cgroup limit that holds the culprit back, if one is known. It
// comes from the culprit's own waits, so `blame` does not show it.
std::optional<Remedy> remedy_for(const Blame& blame,
                                 const std::optional<NamedLimit>& culprits_limit);

}  // namespace lockblame::analysis
