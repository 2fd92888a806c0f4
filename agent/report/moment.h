#pragma once

#include <string>

#include "agent/options/option.h"
#include "output/analysis/sums/runs.h"

namespace lockblame::agent {

// RFC 3339; a local day, time or both, as in "2026-01-09 10:15" and "yesterday 23:00"; or a
// duration before `now`. A time of day alone is the last such. Throws std::invalid_argument.
event::Time parse_moment(const std::string& text, event::Time now);

// What --since and --until were given.
struct TypedPeriod {
  std::string since;
  std::string until;

  // An end that is only a time of day comes after the start. Throws std::invalid_argument.
  [[nodiscard]] analysis::Period resolve() const;
};

OptionTable period_options(TypedPeriod& period);

}  // namespace lockblame::agent
