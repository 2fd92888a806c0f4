// Whether there is a problem, who is behind it and what to do. It leads every view.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "output/view/summary/summary.h"

namespace lockblame::view {

// What does not apply is empty.
struct Verdict {
  bool significant = false;
  std::string waiter;
  std::string culprit;
  std::string suspect;
  std::string what;   // a lock's name or a cause's kind
  std::string label;  // the same, as in a table
  double ms_per_s = 0;
  std::vector<std::string> sentences;  // never empty: what happened, then who is behind it
  std::vector<std::string> advice;

  [[nodiscard]] std::vector<std::string> all_sentences() const;
  [[nodiscard]] std::string json() const;
};

// `stuck_now` is longest first. While any task is stuck, the verdict is about that.
Verdict verdict_on(const Summary& summary, std::span<const event::Stall> stuck_now = {});

}  // namespace lockblame::view
