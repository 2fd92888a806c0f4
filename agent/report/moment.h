#pragma once

#include <string>

#include "agent/options/option.h"
#include "output/analysis/sums/runs.h"

namespace lockblame::agent {

// Parses an RFC 3339 time; a local day, time or both, as in "2026-01-09 10:15" and "yesterday
// 23:00"; or a duration before `now`. A time of day alone, such as "23:00", means its latest
// occurrence up to `now`. Throws std::invalid_argument.
event::Time parse_moment(const std::string& text, event::Time now);

// The values of --since and --until, as they were typed.
struct TypedPeriod {
  std::string since;
  std::string until;

  // If --until is only a time of day and would fall before --since, its first occurrence after
  // --since is used. Throws std::invalid_argument.
  [[nodiscard]] analysis::Period resolve() const;
};

OptionTable period_options(TypedPeriod& period);

}  // namespace lockblame::agent
