// Picks the advice that fits what the events show.
#pragma once

#include "output/analysis/advice/remedies.h"

namespace lockblame::analysis {

// What the waiter is said to wait for. For the lock of a frozen file system it is that cause.
event::Awaited awaited_in(const Blame& blame);

// The same in words: `the directory "uploads" (inode.i_rwsem)`.
std::string awaited_in_words(const Blame& blame);

struct Advice {
  std::string name;  // for `explain`; empty if there is no advice
  std::string likely_cause;
  std::string what_to_do;
};

Advice advice_for(const Blame& blame, const std::optional<NamedLimit>& culprits_limit = {});

// Its `name` alone, which is much quicker to find.
std::string advice_name_for(const Blame& blame, const std::optional<NamedLimit>& culprits_limit);

}  // namespace lockblame::analysis
