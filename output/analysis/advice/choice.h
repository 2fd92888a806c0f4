// Picks the advice that fits what the events show.
#pragma once

#include "output/analysis/advice/remedies.h"

namespace lockblame::analysis {

// The lock or cause to name in an incident. A wait for the lock of a frozen file system is reported
// as the cause `frozen-fs`.
event::Awaited awaited_in(const Blame& blame);

// The result of awaited_in() as a phrase, such as `the directory "uploads" (inode.i_rwsem)`.
std::string awaited_in_words(const Blame& blame);

struct Advice {
  std::string name;  // the topic to pass to `lockblame explain`; empty if there is no advice
  std::string likely_cause;
  std::string what_to_do;
};

Advice advice_for(const Blame& blame, const std::optional<NamedLimit>& culprits_limit = {});

// Returns only the `name` that advice_for() would give, and is much quicker.
std::string advice_name_for(const Blame& blame, const std::optional<NamedLimit>& culprits_limit);

}  // namespace lockblame::analysis
