// Compares the waiting in two summaries. It uses waiting per second watched, so the two periods may
// differ in length.
#pragma once

#include <string>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

class Comparison {
 public:
  // The two summaries must have the same keys, and must outlive this object. Throws
  // std::invalid_argument if either covers no time.
  Comparison(const Summary& before, const Summary& after, Presentation presentation);

  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string json_lines() const;

 private:
  struct Change {
    const Sum* row;
    event::Wait before;
    event::Wait after;
  };

  struct Rates {
    double before;  // nanoseconds of waiting for each second that was watched
    double after;
  };

  [[nodiscard]] Rates rates(const Change& change) const;
  [[nodiscard]] std::vector<Span> number_cells(const Change& change) const;
  [[nodiscard]] std::string headline() const;

  const Summary& before_;
  const Summary& after_;
  Presentation presentation_;
  double seconds_before_;
  double seconds_after_;
  std::vector<Change> changes_;  // the largest first
};

}  // namespace lockblame::view
