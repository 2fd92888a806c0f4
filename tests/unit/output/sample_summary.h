#pragma once

#include "output/analysis/sums/summary.h"
#include "tests/unit/output/sample_events.h"

namespace lockblame::samples {

inline analysis::Summary sum(const std::vector<event::Event>& events,
                             std::vector<analysis::Key> by = analysis::default_keys()) {
  analysis::Summary summary(std::move(by));
  for (const event::Event& event : events) {
    summary.runs().add(event);
    summary.add(event);
  }
  return summary;
}

}  // namespace lockblame::samples
