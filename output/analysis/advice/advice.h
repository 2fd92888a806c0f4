// What advice.toml says. That file's head explains the fields.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/event/vocabulary.h"

namespace lockblame::advice {

struct Case {
  std::vector<std::string> functions;  // globs; with none, any function fits
  bool needs_another_workload = false;
  std::string noun;
  std::string when;
  std::string what_to_do;
  std::string source;
};

// What the events show, to choose a case by.
struct Signs {
  std::vector<std::string> functions;  // and system calls
  bool names_another_workload = false;
};

struct Topic {
  enum class Type { kLock, kCause, kReason, kState, kWord };

  Type type;
  std::vector<std::string> names;
  std::string is;
  std::vector<Case> cases;  // the general one is last; for a word they are only a list

  // The first case that fits, or else the general one.
  [[nodiscard]] const Case& case_for(const Signs& signs) const;
};

const std::vector<Topic>& topics();

// Null if there is none. The small lock inside a lock has that lock's topic.
const Topic* find_topic(Topic::Type type, std::string_view name);

std::string_view advice_text();

}  // namespace lockblame::advice

template <>
inline constexpr auto lockblame::event::kWords<lockblame::advice::Topic::Type> =
    word_list({"lock", "cause", "reason", "state", "word"});
