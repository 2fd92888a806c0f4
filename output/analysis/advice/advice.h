// The contents of advice.toml as structs. The comment at the top of that file explains the fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/event/vocabulary.h"

namespace lockblame::advice {

struct Case {
  // Globs to match against Signs::functions. If there are none, the case fits any function.
  std::vector<std::string> functions;
  bool needs_another_workload = false;
  std::string noun;
  std::string when;
  std::string what_to_do;
  std::string source;
};

// The facts from the events that Topic::case_for() uses to choose a case.
struct Signs {
  std::vector<std::string> functions;  // the names of kernel functions and system calls
  bool names_another_workload = false;
};

struct Topic {
  enum class Category { kLock, kCause, kReason, kState, kWord };

  Category type;
  std::vector<std::string> names;
  std::string is;
  // The last case is the general one. The cases of a kWord topic are only listed, never chosen
  // from.
  std::vector<Case> cases;

  // The first case that fits, or else the general one.
  [[nodiscard]] const Case& case_for(const Signs& signs) const;
};

const std::vector<Topic>& topics();

// Returns null if there is no such topic. A lock's inner spinlock, whose name ends in ".wait_lock",
// gets the topic of the outer lock.
const Topic* find_topic(Topic::Category type, std::string_view name);

std::string_view advice_text();

}  // namespace lockblame::advice

template <>
inline constexpr auto lockblame::event::kWords<lockblame::advice::Topic::Category> =
    word_list({"lock", "cause", "reason", "state", "word"});
