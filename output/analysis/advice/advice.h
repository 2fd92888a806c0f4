// The contents of advice.toml as structs. The comment at the top of that file explains the fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/event/vocabulary.h"

namespace lockblame::advice {

struct Case {
  // Globs to match against the kernel functions and system calls in Signs::functions. If there are
  // none, this case of advice applies whichever functions were seen.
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
  // The pieces of advice, each for one situation. The last is the general one, which applies if no
  // other does. For a kWord topic, `lockblame explain` lists them all and none is ever chosen.
  std::vector<Case> cases;

  // Returns the first of `cases` whose conditions match `signs`, or else the last, general one.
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
